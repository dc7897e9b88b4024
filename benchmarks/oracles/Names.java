// Prints what javac binds each name to, in the rows that names.js describes: java Names.java ROOT FILE...
import com.sun.source.tree.*;
import com.sun.source.util.*;
import java.nio.file.Path;
import java.util.*;
import javax.lang.model.element.*;
import javax.lang.model.type.TypeKind;
import javax.tools.*;

public class Names extends TreePathScanner<Void, Void> {
  static Path root;
  static Trees trees;
  static final StringBuilder rows = new StringBuilder();
  static final Map<Element, String> files = new HashMap<>();

  public static void main(String[] arguments) throws Exception {
    root = Path.of(arguments[0]);
    JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
    var paths = Arrays.stream(arguments).skip(1).map(root::resolve).toList();
    var sources = compiler.getStandardFileManager(null, null, null).getJavaFileObjectsFromPaths(paths);
    // The project's libraries are absent, so javac must go on after errors.
    var options = List.of("-proc:none", "-XDshould-stop.ifError=FLOW");
    JavacTask task = (JavacTask) compiler.getTask(null, null, diagnostic -> {}, options, null, sources);
    trees = Trees.instance(task);
    var units = task.parse();
    task.analyze();
    for (CompilationUnitTree unit : units) {
      for (Tree type : unit.getTypeDecls()) files.put(trees.getElement(new TreePath(new TreePath(unit), type)), path(unit));
    }
    for (CompilationUnitTree unit : units) new Names().scan(unit, null);
    System.out.print(rows);
  }

  static String path(CompilationUnitTree unit) {
    return root.relativize(Path.of(unit.getSourceFile().toUri())).toString();
  }

  /** Gives the file and the name of a named type of the project or of one of its members, or else null. */
  static String target(Element element) {
    if (element.getSimpleName().isEmpty() || element.getKind() == ElementKind.CONSTRUCTOR) return null;
    if (files.containsKey(element)) return files.get(element) + "\t" + element.getSimpleName();
    if (element instanceof TypeParameterElement || !(element.getEnclosingElement() instanceof TypeElement)) return null;
    String outer = target(element.getEnclosingElement());
    return outer == null ? null : outer + "." + element.getSimpleName();
  }

  void add(Tree node, Name name, String kind) {
    CompilationUnitTree unit = getCurrentPath().getCompilationUnit();
    long end = trees.getSourcePositions().getEndPosition(unit, node);
    if (end < 0 || name.contentEquals("this") || name.contentEquals("super") || name.contentEquals("class")) return;
    Element element = trees.getElement(getCurrentPath());
    boolean isUnknown = element == null || element.asType().getKind() == TypeKind.ERROR;
    String target = isUnknown ? null : target(element);
    String meaning = isUnknown ? "unknown\t\t" : target == null ? "other\t\t" : kind + "\t" + target;
    rows.append(path(unit) + "\t" + unit.getLineMap().getLineNumber(end - 1) + "\t" + name + "\t" + meaning + "\n");
  }

  @Override public Void visitIdentifier(IdentifierTree node, Void unused) {
    add(node, node.getName(), "use");
    return null;
  }

  @Override public Void visitMemberSelect(MemberSelectTree node, Void unused) {
    add(node, node.getIdentifier(), "use");
    return super.visitMemberSelect(node, unused);
  }

  @Override public Void visitMemberReference(MemberReferenceTree node, Void unused) {
    add(node, node.getName(), "use");
    return super.visitMemberReference(node, unused);
  }
}
