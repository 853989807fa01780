// Prints a file's identifiers, with each of its own variables as the number of its declaration.
// With -strict before the file, a type error ends it.
package main

import (
	"flag"
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"os"
)

func main() {
	strict := flag.Bool("strict", false, "")
	flag.Parse()
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, flag.Arg(0), nil, 0)
	if err != nil {
		os.Exit(1)
	}
	info := types.Info{Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{}}
	// The package's other files are missing, so errors are expected.
	checker := types.Config{Importer: importer.Default(), Error: func(error) {}, FakeImportC: true}
	own, err := checker.Check("", files, []*ast.File{file}, &info)
	if *strict && err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}

	var names []*ast.Ident
	numbers := map[token.Pos]int{}
	ast.Inspect(file, func(node ast.Node) bool {
		if name, ok := node.(*ast.Ident); ok {
			numbers[name.Pos()] = len(names)
			names = append(names, name)
		}
		return true
	})
	for _, name := range names {
		object := info.ObjectOf(name)
		switch {
		case object == nil && name.Obj != nil:
			// The checker skips parts of what it cannot type. The parser resolves those too.
			fmt.Println(numbers[name.Obj.Pos()])
		case object == nil || object.Pkg() != own || object.Parent() == nil:
			fmt.Println(name.Name)
		case object.Exported() && object.Parent() == own.Scope():
			fmt.Println(name.Name)
		default:
			fmt.Println(numbers[object.Pos()])
		}
	}
}
