package loadgen

import (
	"syscall"
	"time"
)

// processCPU returns the user and system time that this process has used, from an arbitrary origin.
func processCPU() time.Duration {
	var created, exited, kernel, user syscall.Filetime
	self, _ := syscall.GetCurrentProcess() // Neither call fails for the process itself.
	_ = syscall.GetProcessTimes(self, &created, &exited, &kernel, &user)
	return time.Duration(kernel.Nanoseconds() + user.Nanoseconds())
}
