<?xml version="1.0" encoding="UTF-8"?>
<!-- The command line, to run without a checkout. -->
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0">
  <id>bin</id>
  <formats>
    <format>tar.gz</format>
  </formats>
  <files>
    <file>
      <source>${weft.root}/weft</source>
      <fileMode>0755</fileMode>
    </file>
    <file>
      <source>${weft.root}/LICENSE</source>
    </file>
    <file>
      <source>src/assembly/THIRD-PARTY.txt</source>
    </file>
  </files>
  <fileSets>
    <fileSet>
      <directory>${weft.root}/samples</directory>
      <outputDirectory>samples</outputDirectory>
      <includes>
        <include>mlp*</include>
      </includes>
    </fileSet>
  </fileSets>
  <dependencySets>
    <dependencySet>
      <outputDirectory>lib</outputDirectory>
      <outputFileNameMapping>${artifact.artifactId}${dashClassifier?}.jar</outputFileNameMapping>
    </dependencySet>
  </dependencySets>
</assembly>
