package node

import (
	"strings"
	"testing"
	"time"

	"wrun/host/internal/guest/engine"
	"wrun/host/internal/guest/guesttest"
)

func TestCompilingGivesUp(t *testing.T) {
	defer func(usual time.Duration) { compileTime = usual }(compileTime)
	compileTime = time.Millisecond
	branches := strings.Repeat("(if (i32.load (i32.const 0)) (then (local.set 0 (i32.add (local.get 0) (i32.const 1)))))", 3000)
	module := guesttest.Wat(t, `(module (memory 1) (func (export "_start") (local i32) `+branches+` (i32.store (local.get 0) (local.get 0))))`)
	if _, err := compile(module, engine.Options{}); err == nil || !strings.Contains(err.Error(), "more than 1ms to compile") {
		t.Errorf("got %v", err)
	}
}
