package cluster

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"
)

// Plugin is the name of our kubectl plugin's program.
const Plugin = "kubectl-trainjob"

// ownPackages are the programs of the main module. The go command knows when they are outdated.
var ownPackages = map[string]string{
	Server: "./cmd/" + Server,
	Plugin: "./cmd/" + Plugin,
	Etcd:   "go.etcd.io/etcd/server/v3",
}

// current holds the tools that this process has already checked.
var current sync.Map

// Tool returns the path of a program in bin/, after FetchTools.
func Tool(ctx context.Context, name string) (string, error) {
	return binPath(name), FetchTools(ctx, io.Discard, name)
}

// FetchTools puts programs into bin/: our own, those pinned under hack/tools,
// Kubernetes and Helm. It does the work only for one that is missing or outdated.
func FetchTools(ctx context.Context, progress io.Writer, names ...string) error {
	for _, name := range names {
		if _, ok := current.Load(name); ok {
			continue
		}
		if err := fetchTool(ctx, progress, name); err != nil {
			return fmt.Errorf("getting bin/%s: %w", name, err)
		}
		current.Store(name, true)
	}
	return nil
}

func fetchTool(ctx context.Context, progress io.Writer, name string) error {
	unlock, err := Lock(binPath(".lock"))
	if err != nil {
		return err
	}
	defer unlock()

	if pkg, ok := ownPackages[name]; ok {
		defer announce(progress, "Building "+name)()
		return goBuild(ctx, Root(), name, pkg)
	}
	if release, ok := releases[name]; ok {
		return installPinned(binPath(name), release.version, func() error {
			defer announce(progress, "Fetching "+name+" "+release.version)()
			return release.install(ctx, name)
		})
	}
	goMod, err := os.ReadFile(filepath.Join(toolModule(name), "go.mod"))
	if err != nil {
		return err
	}
	return installPinned(binPath(name), fmt.Sprintf("%x", sha256.Sum256(goMod)), func() error {
		defer announce(progress, "Building "+name)()
		return goBuild(ctx, toolModule(name), name, "tool")
	})
}

// installPinned installs a program that is missing or was installed under
// another pin. One that somebody else put there has no recorded pin, and stays.
func installPinned(path, pin string, install func() error) error {
	pinFile := filepath.Join(filepath.Dir(path), ".pins", filepath.Base(path))
	installed, err := os.ReadFile(pinFile)
	if exists(path) && (err != nil || string(installed) == pin) {
		return nil
	}
	if err := os.RemoveAll(path); err != nil {
		return err
	}
	if err := install(); err != nil {
		return err
	}
	return writeFile(pinFile, []byte(pin))
}

// announce shows that a step is still going, unless it ends at once.
func announce(progress io.Writer, step string) (done func()) {
	start := time.Now()
	stop := make(chan struct{})
	var wg sync.WaitGroup
	wg.Go(func() {
		for pause := 2 * time.Second; ; pause = 15 * time.Second {
			select {
			case <-stop:
				return
			case <-time.After(pause):
				_, _ = fmt.Fprintf(progress, "%s (%s)\n", step, time.Since(start).Round(time.Second))
			}
		}
	})
	return func() {
		close(stop)
		wg.Wait()
	}
}

func binPath(name string) string { return filepath.Join(Root(), "bin", name) }

func toolModule(name string) string { return filepath.Join(Root(), "hack", "tools", name) }

func goBuild(ctx context.Context, module, name, pkg string) error {
	_, err := goCommand(ctx, module, "build", "-ldflags=-w", "-o", binPath(name), pkg)
	return err
}

// ToolSource returns the directory of a module at the version that hack/tools/TOOL pins.
func ToolSource(ctx context.Context, tool, module string) (string, error) {
	if _, err := goCommand(ctx, toolModule(tool), "mod", "download", module); err != nil {
		return "", err
	}
	dir, err := goCommand(ctx, toolModule(tool), "list", "-m", "-f", "{{.Dir}}", module)
	return strings.TrimSpace(string(dir)), err
}

func goCommand(ctx context.Context, dir string, args ...string) ([]byte, error) {
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), "CGO_ENABLED=0")
	return output(cmd)
}

// output runs a command and returns its standard output. An error holds its standard error.
func output(cmd *exec.Cmd) ([]byte, error) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w\n%s", cmd, err, &stderr)
	}
	return stdout, nil
}
