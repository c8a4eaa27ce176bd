package cluster

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"strings"
)

const (
	kubernetesVersion = "1.34.3"
	helmVersion       = "4.2.0"
)

// release is a program that we take ready-made.
type release struct {
	version      string
	condaPackage string
	// official fetches the program from its makers.
	official func(ctx context.Context, name string) ([]byte, error)
}

var releases = map[string]release{
	Host:              {kubernetesVersion, "kubernetes-server", officialKubernetes},
	ControllerManager: {kubernetesVersion, "kubernetes-server", officialKubernetes},
	Scheduler:         {kubernetesVersion, "kubernetes-server", officialKubernetes},
	"kubectl":         {kubernetesVersion, "kubernetes-client", officialKubernetes},
	"helm":            {helmVersion, "kubernetes-helm", officialHelm},
}

func (r release) install(ctx context.Context, name string) error {
	if _, err := exec.LookPath("micromamba"); err == nil {
		return r.installFromConda(ctx, name)
	}
	program, err := r.official(ctx, name)
	if err != nil {
		return fmt.Errorf("%w (with micromamba on PATH it comes from conda-forge instead)", err)
	}
	partial := binPath("." + name)
	if err := os.WriteFile(partial, program, 0o755); err != nil {
		return err
	}
	return os.Rename(partial, binPath(name))
}

func (r release) installFromConda(ctx context.Context, name string) error {
	prefix := filepath.Join(".conda", r.condaPackage+"-"+r.version)
	complete := binPath(filepath.Join(prefix, ".complete"))
	if !exists(complete) {
		if err := os.RemoveAll(binPath(prefix)); err != nil {
			return err
		}
		create := exec.CommandContext(ctx, "micromamba", "create", "--yes", "--quiet", "--prefix", binPath(prefix),
			"--override-channels", "--channel", "conda-forge", r.condaPackage+"="+r.version)
		if _, err := output(create); err != nil {
			return err
		}
		if err := writeFile(complete, nil); err != nil {
			return err
		}
	}
	return os.Symlink(filepath.Join(prefix, "bin", name), binPath(name))
}

func officialKubernetes(ctx context.Context, name string) ([]byte, error) {
	url := fmt.Sprintf("https://dl.k8s.io/release/v%s/bin/%s/%s/%s", kubernetesVersion, runtime.GOOS, runtime.GOARCH, name)
	return downloadVerified(ctx, url, url+".sha256")
}

func officialHelm(ctx context.Context, name string) ([]byte, error) {
	url := fmt.Sprintf("https://get.helm.sh/helm-v%s-%s-%s.tar.gz", helmVersion, runtime.GOOS, runtime.GOARCH)
	archive, err := downloadVerified(ctx, url, url+".sha256sum")
	if err != nil {
		return nil, err
	}
	return extract(archive, name)
}

// downloadVerified fetches a file whose SHA-256 is the first word at checksumURL.
func downloadVerified(ctx context.Context, url, checksumURL string) ([]byte, error) {
	checksum, err := download(ctx, http.DefaultClient, checksumURL)
	if err != nil {
		return nil, err
	}
	data, err := download(ctx, http.DefaultClient, url)
	if err != nil {
		return nil, err
	}
	want, _, _ := strings.Cut(strings.TrimSpace(string(checksum)), " ")
	if got := fmt.Sprintf("%x", sha256.Sum256(data)); got != want {
		return nil, fmt.Errorf("%s has the checksum %s, not the published %s", url, got, want)
	}
	return data, nil
}

func download(ctx context.Context, client *http.Client, url string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s: %s", url, response.Status)
	}
	return io.ReadAll(response.Body)
}

// extract returns the file of a given base name from a gzipped tar archive.
func extract(archive []byte, name string) ([]byte, error) {
	unzipped, err := gzip.NewReader(bytes.NewReader(archive))
	if err != nil {
		return nil, err
	}
	files := tar.NewReader(unzipped)
	for {
		header, err := files.Next()
		if err != nil {
			return nil, fmt.Errorf("looking for %s in its archive: %w", name, err)
		}
		if path.Base(header.Name) == name {
			return io.ReadAll(files)
		}
	}
}
