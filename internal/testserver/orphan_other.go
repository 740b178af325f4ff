//go:build unix && !linux

package testserver

import "syscall"

func endWithTest(*syscall.SysProcAttr) {}
