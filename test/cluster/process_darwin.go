package cluster

import (
	"os/exec"
	"strconv"
	"strings"
	"syscall"
)

// macOS cannot tie a child's life to its parent's: only an orderly exit or an
// interrupt from the terminal ends an attached cluster.
func processAttributes(detach bool) *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setsid: detach}
}

func hasEnv(pid int, entry string) bool {
	out, _ := exec.Command("ps", "-Eww", "-o", "command=", "-p", strconv.Itoa(pid)).Output()
	return strings.Contains(strings.TrimSpace(string(out))+" ", " "+entry+" ")
}
