// Command typescript converts PCL programs with Pulumi's own generator for TypeScript:
//
//	typescript SCHEMAS OUT PROGRAM...
//
// SCHEMAS is a folder with a file for each package, named after it. Each program's files go to a
// folder of its name in OUT. A program that cannot be converted gets none, and a line on standard error.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/blang/semver"
	"github.com/pulumi/pulumi/pkg/v3/codegen/nodejs"
	"github.com/pulumi/pulumi/pkg/v3/codegen/pcl"
	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
)

// folder loads schemas from files, whatever version is asked for.
type folder struct {
	path   string
	loaded map[string]*schema.Package
}

func (f folder) LoadPackage(name string, _ *semver.Version) (*schema.Package, error) {
	if name == "pulumi" {
		return schema.DefaultPulumiPackage, nil
	}
	if loaded, ok := f.loaded[name]; ok {
		return loaded, nil
	}
	text, err := os.ReadFile(filepath.Join(f.path, name))
	if err != nil {
		return nil, err
	}
	var spec schema.PackageSpec
	if err := json.Unmarshal(text, &spec); err != nil {
		return nil, err
	}
	loaded, err := schema.ImportSpec(spec, nil, f, schema.ValidationOptions{AllowDanglingReferences: true})
	if err == nil {
		f.loaded[name] = loaded
	}
	return loaded, err
}

func (f folder) LoadPackageV2(_ context.Context, wanted *schema.PackageDescriptor) (*schema.Package, error) {
	return f.LoadPackage(wanted.Name, wanted.Version)
}

func (f folder) LoadPackageReference(name string, version *semver.Version) (schema.PackageReference, error) {
	loaded, err := f.LoadPackage(name, version)
	if err != nil {
		return nil, err
	}
	return loaded.Reference(), nil
}

func (f folder) LoadPackageReferenceV2(
	_ context.Context, wanted *schema.PackageDescriptor,
) (schema.PackageReference, error) {
	return f.LoadPackageReference(wanted.Name, wanted.Version)
}

// convert binds a program as `pulumi convert` does without `--strict`, and returns its files.
func convert(program string, schemas folder) (files map[string][]byte, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the generator panicked: %v", cause)
		}
	}()
	options := append(pcl.NonStrictBindOptions(), pcl.PreferOutputVersionedInvokes)
	bound, diagnostics, err := pcl.BindDirectory(program, schemas, options...)
	if err == nil && !diagnostics.HasErrors() {
		files, diagnostics, err = nodejs.GenerateProgram(bound)
	}
	if err == nil && diagnostics.HasErrors() {
		return nil, diagnostics
	}
	return files, err
}

func save(dir string, files map[string][]byte) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	for name, code := range files {
		if err := os.WriteFile(filepath.Join(dir, name), code, 0o644); err != nil {
			return err
		}
	}
	return nil
}

// fail ends the command. Pulumi's packages silence the standard logger.
func fail(why any) {
	fmt.Fprintln(os.Stderr, why)
	os.Exit(1)
}

func main() {
	if len(os.Args) < 3 {
		fail("usage: typescript SCHEMAS OUT PROGRAM...")
	}
	schemas := folder{os.Args[1], map[string]*schema.Package{}}
	for _, program := range os.Args[3:] {
		name := filepath.Base(program)
		if files, err := convert(program, schemas); err != nil {
			fmt.Fprintf(os.Stderr, "%s: %v\n", name, err)
		} else if err := save(filepath.Join(os.Args[2], name), files); err != nil {
			fail(err)
		}
	}
}
