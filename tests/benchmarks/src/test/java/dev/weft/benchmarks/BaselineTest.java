package dev.weft.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.benchmarks.work.Rows;
import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class BaselineTest {
    @Test
    void theRowsAreListedInACheckoutWithoutTheModelsOfText() throws Exception {
        List<URL> entries = new ArrayList<>();
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
            entries.add(new File(entry).toURI().toURL());
        }
        try (URLClassLoader older =
                new URLClassLoader(entries.toArray(URL[]::new), ClassLoader.getPlatformClassLoader()) {
                    @Override
                    protected Class<?> findClass(String name) throws ClassNotFoundException {
                        if (name.startsWith("dev.weft.text.")) {
                            throw new ClassNotFoundException(name);
                        }
                        return super.findClass(name);
                    }
                }) {
            Object rows = older.loadClass(Rows.class.getName()).getMethod("all").invoke(null);
            assertThat((List<?>) rows).hasSameSizeAs(Rows.all());
        }
    }
}
