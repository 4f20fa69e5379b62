// Package wasm decodes and encodes WebAssembly modules and their instructions.
//
// It is the first code to read an untrusted module. It refuses what wrun cannot run and what is past a
// limit, and checks every index into a space that the rewriter extends: types, functions, globals,
// locals and labels. Type checking is left to wazero, which validates the rewritten module.
package wasm

import (
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
)

// Features is what wazero must have enabled to run every module that Decode accepts, but for its exceptions,
// which the rewriter takes out.
const Features = api.CoreFeaturesV2 |
	experimental.CoreFeaturesThreads |
	experimental.CoreFeaturesTailCall |
	experimental.CoreFeaturesExtendedConst

// Limits on a module. Decoding and rewriting take time in proportion to its size. Compiling may not:
// wazero takes longer than that over one function with very many loops and live locals.
const (
	MaxModuleSize   = 256 << 20 // bytes, debug information included
	MaxCodeSize     = 64 << 20  // bytes of all functions
	MaxFunctionSize = 4 << 20   // bytes of one function
	MaxFunctions    = 200_000
	MaxTypes        = 50_000
	MaxValues       = 1000 // parameters, or results, of one type
	MaxGlobals      = 10_000
	MaxLocals       = 50_000    // of one function
	MaxTotalLocals  = 4_000_000 // of all functions
	MaxNesting      = 20_000    // Go nests one block for each call in a function
	MaxLoopPressure = 500_000   // of one function: see loopPressure
	MaxTables       = 16
	MaxTableSize    = 1 << 20 // entries of all tables, also after table.grow
	MaxEntries      = 200_000 // imports, exports, tags, element segments or data segments
)
