import java.io.IOException;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassFileVersion;
import java.lang.classfile.ClassHierarchyResolver;
import java.lang.classfile.ClassModel;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.CodeTransform;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Gives picocli's Java 5 classes the stack maps without which a JVM will not cache them. Needs JDK
 * 25. Its argument is the jar to change; the class path is the jar as it was built.
 */
public final class AddStackMaps {
  public static void main(String[] args) throws IOException {
    ClassFile classFile =
        ClassFile.of(
            ClassFile.ClassHierarchyResolverOption.of(
                ClassHierarchyResolver.ofResourceParsing(ClassLoader.getSystemClassLoader())));
    ClassTransform upgrade =
        ClassTransform.transformingMethodBodies(CodeTransform.ACCEPT_ALL)
            .andThen(
                (builder, element) ->
                    builder.with(
                        element instanceof ClassFileVersion
                            ? ClassFileVersion.of(ClassFile.JAVA_7_VERSION, 0)
                            : element));
    try (FileSystem jar =
            FileSystems.newFileSystem(Path.of(args[0]), Map.of("compressionMethod", "STORED"));
        Stream<Path> files = Files.list(jar.getPath("picocli"))) {
      for (Path file : files.filter(path -> path.toString().endsWith(".class")).toList()) {
        ClassModel old = classFile.parse(Files.readAllBytes(file));
        Files.write(file, classFile.transformClass(old, upgrade));
      }
    }
  }
}
