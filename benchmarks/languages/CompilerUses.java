import com.sun.source.tree.*;
import com.sun.source.util.*;
import java.io.*;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.*;
import java.util.regex.*;
import javax.lang.model.element.*;
import javax.lang.model.type.TypeMirror;
import javax.lang.model.util.*;
import javax.tools.*;

/** Prints what javac resolves, as the records that truth.py describes. Arguments: a class path, then the sources. */
public class CompilerUses {
    record Use(String path, long line, Element target, boolean implied) {}

    static final PrintStream out = new PrintStream(new BufferedOutputStream(System.out), false, StandardCharsets.UTF_8);
    static final Map<Element, Integer> ids = new HashMap<>();
    static final List<Use> uses = new ArrayList<>();
    static Trees trees;
    static Elements elements;
    static Types types;

    public static void main(String[] arguments) throws IOException {
        JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
        var diagnostics = new DiagnosticCollector<JavaFileObject>();
        var manager = compiler.getStandardFileManager(diagnostics, null, StandardCharsets.UTF_8);
        var sources = manager.getJavaFileObjects(Arrays.copyOfRange(arguments, 1, arguments.length));
        var options = List.of("-proc:none", "-classpath", arguments[0]);
        var task = (JavacTask) compiler.getTask(null, manager, diagnostics, options, null, sources);
        trees = Trees.instance(task);
        elements = task.getElements();
        types = task.getTypes();
        var units = task.parse();
        task.analyze();
        for (var diagnostic : diagnostics.getDiagnostics()) {
            if (diagnostic.getKind() == Diagnostic.Kind.ERROR) throw new IllegalStateException(diagnostic.toString());
        }
        for (CompilationUnitTree unit : units) {
            var scanner = new FileScanner(unit);
            scanner.scan(unit, null);
            print("'record': 'code', 'path': '%s', 'lines': %s", scanner.path, scanner.lines);
        }
        for (Use use : uses) {
            Integer id = ids.get(written(use.target));
            if (id == null) continue;
            print("'record': 'use', 'path': '%s', 'line': %d, 'id': '%d', 'implied': %b", use.path, use.line, id, use.implied);
        }
        out.flush();
    }

    static void print(String fields, Object... values) {
        out.printf("{" + fields.replace('\'', '"') + "}%n", values);
    }

    /** For a record's implicit accessor, its component. */
    static Element written(Element element) {
        if (ids.containsKey(element) || !(element instanceof ExecutableElement method)) return element;
        Element owner = method.getEnclosingElement();
        if (owner.getKind() != ElementKind.RECORD || !method.getParameters().isEmpty()) return element;
        for (Element field : ElementFilter.fieldsIn(owner.getEnclosedElements())) {
            if (field.getSimpleName().equals(method.getSimpleName())) return field;
        }
        return element;
    }

    static String kindOf(Element element) {
        return switch (element.getKind()) {
            case CLASS, INTERFACE, ENUM, RECORD, ANNOTATION_TYPE -> "type";
            case METHOD -> element.getModifiers().contains(Modifier.STATIC) ? "function" : "method";
            case CONSTRUCTOR -> "constructor";
            case FIELD -> "field";
            case ENUM_CONSTANT -> "variant";
            default -> null;
        };
    }

    static String nameOf(Element element) {
        String name = element.getKind() == ElementKind.CONSTRUCTOR ? "new" : element.getSimpleName().toString();
        return element.getEnclosingElement() instanceof TypeElement owner ? nameOf(owner) + "." + name : name;
    }

    static boolean isLocal(Element element) {
        Element owner = element.getEnclosingElement();
        if (element instanceof TypeElement type && type.getNestingKind() != NestingKind.MEMBER) {
            return type.getNestingKind() != NestingKind.TOP_LEVEL;
        }
        return isLocal(owner);
    }

    static boolean overridesOutside(ExecutableElement method, TypeMirror type) {
        for (TypeMirror supertype : types.directSupertypes(type)) {
            Element base = types.asElement(supertype);
            if (overridesOutside(method, supertype)) return true;
            if (trees.getPath(base) != null) continue;
            for (ExecutableElement other : ElementFilter.methodsIn(base.getEnclosedElements())) {
                if (elements.overrides(method, other, (TypeElement) method.getEnclosingElement())) return true;
            }
        }
        return false;
    }

    static class FileScanner extends TreePathScanner<Void, Void> {
        final CompilationUnitTree unit;
        final String path;
        final String text;
        final Set<Long> lines = new TreeSet<>();

        FileScanner(CompilationUnitTree unit) throws IOException {
            this.unit = unit;
            path = Path.of("").toAbsolutePath().relativize(Path.of(unit.getSourceFile().toUri())).toString();
            // A name in a comment must not be taken for the name of a definition.
            text = Pattern.compile("(\"(?:[^\"\\\\\\n]|\\\\.)*+\"|'\"')|//[^\\n]*|(?s:/\\*.*?\\*/)")
                .matcher(unit.getSourceFile().getCharContent(true))
                .replaceAll(found -> " ".repeat(found.group().length()));
        }

        int start(Tree tree) {
            return (int) trees.getSourcePositions().getStartPosition(unit, tree);
        }

        /** Negative for a tree that javac added. */
        int end(Tree tree) {
            return tree == null ? -1 : (int) trees.getSourcePositions().getEndPosition(unit, tree);
        }

        long line(int position) {
            long line = unit.getLineMap().getLineNumber(position);
            lines.add(line);
            return line;
        }

        Element element() {
            return trees.getElement(getCurrentPath());
        }

        void use(Element target, int position, boolean implied) {
            if (position >= 0) uses.add(new Use(path, line(position), target, implied));
        }

        /** Trees do not say where a definition's name is, so this looks for it from `from` on. */
        int define(Tree tree, CharSequence word, int from) {
            Element element = element();
            if (element == null || kindOf(element) == null || word.isEmpty() || start(tree) < 0) return -1;
            Matcher name = Pattern.compile("(?U)(?<![\\w$])" + Pattern.quote(word.toString()) + "(?![\\w$])").matcher(text);
            if (!name.find(Math.max(start(tree), from))) return -1;
            boolean fixed = element instanceof ExecutableElement method
                && ("main".contentEquals(word) || overridesOutside(method, method.getEnclosingElement().asType()));
            ids.putIfAbsent(element, ids.size());
            print("'record': 'definition', 'id': '%d', 'path': '%s', 'line': %d, 'name': '%s', 'kind': '%s', "
                + "'local': %b, 'test': %b, 'fixed': %b", ids.get(element), path, line(name.start()), nameOf(element),
                kindOf(element), isLocal(element), path.contains("src/test/"), fixed);
            return name.start();
        }

        @Override
        public Void scan(Tree tree, Void unused) {
            if (end(tree) > 0 && start(tree) >= 0) line(start(tree));
            return super.scan(tree, unused);
        }

        @Override
        public Void visitClass(ClassTree tree, Void unused) {
            define(tree, tree.getSimpleName(), end(tree.getModifiers()));
            return super.visitClass(tree, unused);
        }

        @Override
        public Void visitMethod(MethodTree tree, Void unused) {
            if (end(tree) < 0) return null;
            if (tree.getReturnType() == null) {
                Element owner = element().getEnclosingElement();
                use(owner, define(tree, owner.getSimpleName(), end(tree.getModifiers())), true);
            } else {
                define(tree, tree.getName(), end(tree.getReturnType()));
            }
            return super.visitMethod(tree, unused);
        }

        @Override
        public Void visitVariable(VariableTree tree, Void unused) {
            // In `int a[]` the type ends after the name.
            Tree type = tree.getType();
            while (type instanceof ArrayTypeTree array) type = array.getType();
            int position = define(tree, tree.getName(), Math.max(end(tree.getModifiers()), end(type)));
            if (element().getKind() == ElementKind.ENUM_CONSTANT) {
                use(constructorOf(new TreePath(getCurrentPath(), tree.getInitializer())), position, true);
            }
            return super.visitVariable(tree, unused);
        }

        @Override
        public Void visitIdentifier(IdentifierTree tree, Void unused) {
            if (end(tree) > 0 && text.startsWith(tree.getName().toString(), start(tree))) use(element(), start(tree), false);
            return null;
        }

        @Override
        public Void visitMemberSelect(MemberSelectTree tree, Void unused) {
            use(element(), end(tree) - 1, false);
            return super.visitMemberSelect(tree, unused);
        }

        @Override
        public Void visitMemberReference(MemberReferenceTree tree, Void unused) {
            use(element(), end(tree) - 1, false);
            return super.visitMemberReference(tree, unused);
        }

        @Override
        public Void visitNewClass(NewClassTree tree, Void unused) {
            Tree name = tree.getIdentifier() instanceof ParameterizedTypeTree generic ? generic.getType() : tree.getIdentifier();
            use(constructorOf(getCurrentPath()), end(name) - 1, false);
            return super.visitNewClass(tree, unused);
        }

        /** For an anonymous class, the constructor of its base, which the one that javac adds calls. */
        Element constructorOf(TreePath creation) {
            Element constructor = trees.getElement(creation);
            if (((NewClassTree) creation.getLeaf()).getClassBody() == null) return constructor;
            TreePath added = trees.getPath(constructor);
            var first = (ExpressionStatementTree) ((MethodTree) added.getLeaf()).getBody().getStatements().get(0);
            return trees.getElement(new TreePath(added, first.getExpression()));
        }

        /** A static import names all the static members of that name, so javac leaves its last part unresolved. */
        @Override
        public Void visitImport(ImportTree tree, Void unused) {
            if (tree.isStatic() && tree.getQualifiedIdentifier() instanceof MemberSelectTree name) {
                var owner = (TypeElement) trees.getElement(new TreePath(getCurrentPath(), name.getExpression()));
                for (Element member : elements.getAllMembers(owner)) {
                    if (member.getSimpleName().equals(name.getIdentifier()) && member.getModifiers().contains(Modifier.STATIC)) {
                        use(member, end(name) - 1, false);
                    }
                }
            }
            return super.visitImport(tree, unused);
        }
    }
}
