<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.weft</groupId>
    <artifactId>weft-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../pom.xml</relativePath>
  </parent>

  <artifactId>weft-runtime-cpu</artifactId>
  <description>Runs graphs as generated Java on the Vector API.</description>

  <properties>
    <module.name>dev.weft.runtime.cpu</module.name>
    <documentation.skip>false</documentation.skip>
    <maven.compiler.debuglevel>${weft.small.debuglevel}</maven.compiler.debuglevel>
    <!-- Users call nothing here, so the Javadoc is that of the internals. -->
    <documentation.hidden/>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.weft</groupId>
      <artifactId>weft-core</artifactId>
    </dependency>
    <dependency>
      <groupId>com.palantir.javapoet</groupId>
      <artifactId>javapoet</artifactId>
    </dependency>
    <dependency>
      <groupId>org.codehaus.janino</groupId>
      <artifactId>janino</artifactId>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
        <executions>
          <execution>
            <id>prelink</id>
            <phase>process-classes</phase>
            <configuration>
              <!-- The JIT needs a class for each hot loop, so the lambdas of these packages share none. -->
              <arguments combine.children="append">
                <argument>dev.weft.cpu.internal.launch</argument>
                <argument>dev.weft.cpu.internal.loops</argument>
              </arguments>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
