package cluster

import (
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"math/rand/v2"
	"net"
	"os"
	"slices"
	"strconv"
)

const (
	loopback = "127.0.0.1"

	// Below the kernel's ephemeral range, so that no outgoing connection takes
	// a port while its process restarts.
	firstPort, lastPort = 10300, 32767
)

// Port returns the loopback port kept under a name, choosing a free one on first use.
func (c *Cluster) Port(name string) (int, error) {
	err := c.reservePorts(name)
	return c.port(name), err
}

// port returns a port that is already reserved.
func (c *Cluster) port(name string) int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.ports[name]
}

func (c *Cluster) address(name string) string { return loopbackAddress(c.port(name)) }

func (c *Cluster) url(name string) string { return "https://" + c.address(name) }

func loopbackAddress(port int) string { return net.JoinHostPort(loopback, strconv.Itoa(port)) }

func (c *Cluster) reservePorts(names ...string) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	path := c.Path("ports.json")
	c.ports = map[string]int{}
	saved, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(saved, &c.ports)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, name := range names {
		if c.ports[name] != 0 {
			continue
		}
		if c.ports[name], err = freePort(slices.Collect(maps.Values(c.ports))); err != nil {
			return err
		}
	}
	if saved, err = json.Marshal(c.ports); err != nil {
		return err
	}
	return writeFile(path, saved)
}

func freePort(reserved []int) (int, error) {
	var err error
	for range 100 {
		port := firstPort + rand.IntN(lastPort-firstPort)
		if slices.Contains(reserved, port) {
			continue
		}
		var listener net.Listener
		if listener, err = net.Listen("tcp", loopbackAddress(port)); err == nil {
			return port, listener.Close()
		}
	}
	return 0, err
}

func (c *Cluster) listening(name string) error {
	conn, err := net.Dial("tcp", c.address(name))
	if err != nil {
		return err
	}
	return conn.Close()
}
