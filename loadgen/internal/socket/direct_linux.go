package socket

import (
	"io"
	"net"
	"os"
	"syscall"
	"unsafe"
)

// directConn reads and writes without telling the Go scheduler. The socket never blocks, but copying a megabyte
// takes long enough for the scheduler to think so and hand the work to another thread, which costs a tenth of the
// process's CPU. Waiting and deadlines still go through the runtime's poller.
type directConn struct {
	net.Conn
	raw syscall.RawConn
}

func direct(conn net.Conn) net.Conn {
	if tcp, ok := conn.(*net.TCPConn); ok {
		if raw, err := tcp.SyscallConn(); err == nil {
			return directConn{conn, raw}
		}
	}
	return conn
}

func (c directConn) Read(p []byte) (int, error) {
	if len(p) == 0 {
		return 0, nil
	}
	n, err := transfer(c.raw.Read, syscall.SYS_READ, "read", p)
	if n == 0 && err == nil {
		err = io.EOF
	}
	return n, err
}

func (c directConn) Write(p []byte) (written int, err error) {
	for written < len(p) && err == nil {
		var n int
		n, err = transfer(c.raw.Write, syscall.SYS_WRITE, "write", p[written:])
		written += n
	}
	return written, err
}

// transfer makes one successful system call, and waits through whenReady for as long as the socket is not ready.
func transfer(whenReady func(func(fd uintptr) bool) error, call uintptr, name string, p []byte) (int, error) {
	var (
		n     uintptr
		errno syscall.Errno
	)
	err := whenReady(func(fd uintptr) bool {
		for errno = syscall.EINTR; errno == syscall.EINTR; {
			n, _, errno = syscall.RawSyscall(call, fd, uintptr(unsafe.Pointer(&p[0])), uintptr(len(p))) //nolint:gosec // The documented form.
		}
		return errno != syscall.EAGAIN
	})
	switch {
	case err != nil:
		return 0, err
	case errno != 0: // The Kafka client decides by these types whether to retry.
		return 0, &net.OpError{Op: name, Net: "tcp", Err: os.NewSyscallError(name, errno)}
	}
	return int(n), nil
}
