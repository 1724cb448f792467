// Prints what go/types resolves in the modules below the current folder, as the records that truth.py describes.
package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"io/fs"
	"log"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

type record map[string]any

// listed is a package as `go list` describes it. One that is compiled again for a test is listed again.
type listed struct {
	ImportPath, Dir, Export string
	GoFiles                 []string
	ImportMap               map[string]string
}

type importerFunc func(path string) (*types.Package, error)

func (f importerFunc) Import(path string) (*types.Package, error) { return f(path) }

var (
	root   = must(os.Getwd())
	files  = token.NewFileSet()
	output = json.NewEncoder(os.Stdout)
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func main() {
	filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		name := must(entry, err).Name()
		if entry.IsDir() && path != root && (name == "testdata" || name == "vendor" || name[0] == '_' || name[0] == '.') {
			return filepath.SkipDir
		}
		if name == "go.mod" {
			checkModule(filepath.Dir(path))
		}
		return nil
	})
}

// list gives each package after those that it imports.
func list(module string) (packages []listed) {
	command := exec.Command("go", "list", "-json", "-export", "-deps", "-test", "./...")
	command.Dir, command.Stderr = module, os.Stderr
	for decoder := json.NewDecoder(bytes.NewReader(must(command.Output()))); decoder.More(); {
		var each listed
		err := decoder.Decode(&each)
		packages = append(packages, must(each, err))
	}
	return packages
}

func checkModule(module string) {
	exports, checked := map[string]string{}, map[string]*types.Package{}
	outside := importer.ForCompiler(files, "gc", func(path string) (io.ReadCloser, error) { return os.Open(exports[path]) })
	interfaces := map[*types.Interface]bool{types.Universe.Lookup("error").Type().Underlying().(*types.Interface): true}
	var results []*types.Info
	for _, each := range list(module) {
		if !isInside(each.Dir) || strings.HasSuffix(each.ImportPath, ".test") {
			exports[each.ImportPath] = each.Export
			continue
		}
		config := types.Config{Importer: importerFunc(func(path string) (*types.Package, error) {
			if variant, found := each.ImportMap[path]; found {
				path = variant
			}
			if own, found := checked[path]; found {
				return own, nil
			}
			imported := must(outside.Import(path))
			addInterfaces(imported, interfaces)
			return imported, nil
		})}
		info := &types.Info{
			Defs:   map[*ast.Ident]types.Object{},
			Uses:   map[*ast.Ident]types.Object{},
			Scopes: map[ast.Node]*types.Scope{},
		}
		path, _, _ := strings.Cut(each.ImportPath, " ")
		checked[each.ImportPath] = must(config.Check(path, files, parse(each), info))
		results = append(results, info)
	}
	for _, info := range results {
		printDefinitions(info, interfaces)
		printUses(info)
	}
}

func addInterfaces(from *types.Package, interfaces map[*types.Interface]bool) {
	for _, name := range from.Scope().Names() {
		if object, isType := from.Scope().Lookup(name).(*types.TypeName); isType && object.Exported() {
			if found, isInterface := object.Type().Underlying().(*types.Interface); isInterface {
				interfaces[found] = true
			}
		}
	}
}

func parse(each listed) (trees []*ast.File) {
	for _, name := range each.GoFiles {
		tree := must(parser.ParseFile(files, filepath.Join(each.Dir, name), nil, 0))
		lines := map[int]bool{}
		ast.Inspect(tree, func(node ast.Node) bool {
			if node != nil {
				lines[place(node.Pos()).Line] = true
			}
			return true
		})
		output.Encode(record{"record": "code", "path": place(tree.Pos()).Filename, "lines": slices.Sorted(maps.Keys(lines))})
		trees = append(trees, tree)
	}
	return trees
}

func printDefinitions(info *types.Info, interfaces map[*types.Interface]bool) {
	for identifier, object := range info.Defs {
		kind := kindOf(object)
		if kind == "" || identifier.Name == "_" {
			continue
		}
		name, fixed := object.Name(), kind == "function" && (object.Name() == "main" || object.Name() == "init")
		if kind == "method" {
			receiver := dereferenced(object.Type().(*types.Signature).Recv().Type())
			if named, isNamed := types.Unalias(receiver).(*types.Named); isNamed {
				name = named.Obj().Name() + "." + name
			}
			fixed = implementsAny(receiver, object.Name(), interfaces)
		}
		at := place(identifier.Pos())
		output.Encode(record{
			"record": "definition", "id": id(object), "path": at.Filename, "line": at.Line, "name": name, "kind": kind,
			"local": isLocal(object, info), "test": strings.HasSuffix(at.Filename, "_test.go"), "fixed": fixed,
		})
	}
}

func printUses(info *types.Info) {
	for identifier, object := range info.Uses {
		at := place(identifier.Pos())
		emit := func(target types.Object, implied bool) {
			if kindOf(target) != "" && isInside(files.PositionFor(target.Pos(), false).Filename) {
				output.Encode(record{"record": "use", "path": at.Filename, "line": at.Line, "id": id(target), "implied": implied})
			}
		}
		emit(object, false)
		if field, isVariable := object.(*types.Var); isVariable && field.Embedded() {
			if named, isNamed := dereferenced(field.Type()).(interface{ Obj() *types.TypeName }); isNamed {
				emit(named.Obj(), true)
			}
		}
	}
}

// kindOf is empty for what is not measured.
func kindOf(object types.Object) string {
	switch object := object.(type) {
	case *types.Func:
		if object.Signature().Recv() != nil {
			return "method"
		}
		return "function"
	case *types.TypeName:
		if _, isParameter := object.Type().(*types.TypeParam); !isParameter {
			return "type"
		}
	case *types.Const:
		return "constant"
	case *types.Var:
		if object.IsField() {
			return "field"
		}
		if object.Parent() == object.Pkg().Scope() {
			return "constant"
		}
	}
	return ""
}

func isLocal(object types.Object, info *types.Info) bool {
	if object.Parent() != nil {
		return object.Parent() != object.Pkg().Scope()
	}
	// The name of a method lies within its own scope.
	if method, isMethod := object.(*types.Func); isMethod && !types.IsInterface(method.Signature().Recv().Type()) {
		return false
	}
	for node, scope := range info.Scopes {
		if _, isFunction := node.(*ast.FuncType); isFunction && scope.Contains(object.Pos()) {
			return true
		}
	}
	return false
}

func implementsAny(receiver types.Type, name string, interfaces map[*types.Interface]bool) bool {
	for each := range interfaces {
		for method := range each.Methods() {
			if method.Name() == name && (types.Implements(receiver, each) || types.Implements(types.NewPointer(receiver), each)) {
				return true
			}
		}
	}
	return false
}

func dereferenced(of types.Type) types.Type {
	if pointer, isPointer := of.(*types.Pointer); isPointer {
		return pointer.Elem()
	}
	return of
}

func isInside(path string) bool {
	return strings.HasPrefix(path+"/", root+"/") && !strings.Contains(path[len(root):], "/vendor/")
}

func place(position token.Pos) token.Position {
	at := files.PositionFor(position, false)
	at.Filename = strings.TrimPrefix(at.Filename, root+"/")
	return at
}

func id(object types.Object) string {
	at := place(object.Pos())
	return fmt.Sprint(at.Filename, ":", at.Offset)
}
