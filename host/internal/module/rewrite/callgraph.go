package rewrite

import (
	"fmt"

	"wrun/host/internal/module/wasm"
)

// callGraph says what may call what. Its nodes are the original's functions, and after them one for each
// signature, which stands for an indirect call and leads to the tables' functions of that signature.
type callGraph struct {
	edges     [][]uint32
	signature []uint32 // the node of each type
	throws    []bool   // an exception may come out of it
}

func newCallGraph(m *wasm.Module) (*callGraph, error) {
	g := &callGraph{edges: make([][]uint32, m.FunctionCount()+len(m.Types))}
	g.throws = make([]bool, len(g.edges))
	nodes := map[string]uint32{}
	for i, t := range m.Types {
		key := fmt.Sprint(t)
		if _, ok := nodes[key]; !ok {
			nodes[key] = uint32(m.FunctionCount() + i)
		}
		g.signature = append(g.signature, nodes[key])
	}
	for _, e := range m.Elements {
		for _, f := range e.Functions {
			g.addressTaken(m, f)
		}
		for _, expr := range e.Exprs {
			g.scanReferences(m, expr)
		}
	}
	for _, global := range m.Globals {
		g.scanReferences(m, global.Init)
	}
	var body wasm.Body
	var throwers []uint32
	for i := range m.Functions {
		if err := m.Body(i, &body); err != nil {
			return nil, err
		}
		g.scanReferences(m, body.Code)
		caller := &g.edges[len(m.Imports)+i]
		for k := range body.Code {
			if callee, ok := g.callee(&body.Code[k]); ok {
				*caller = append(*caller, callee)
			} else if op := body.Code[k].Op; op == wasm.Throw || op == wasm.ThrowRef {
				throwers = append(throwers, uint32(len(m.Imports)+i))
			}
		}
	}
	g.spreadThrows(throwers, m.FunctionCount())
	return g, nil
}

// spreadThrows marks the nodes that throw, and all that can reach one.
func (g *callGraph) spreadThrows(pending []uint32, functions int) {
	if len(pending) == 0 {
		return
	}
	callers := g.callers(func(int) bool { return true })
	// An indirect call may reach a function of another signature through an adapter, so each leads to the next, in a ring.
	for node := functions; node < len(g.edges); node++ {
		callers[node] = append(callers[node], uint32(functions+(node+1-functions)%len(g.signature)))
	}
	spread(g.throws, pending, callers)
}

// callers returns, for each node, those that may call it and that count.
func (g *callGraph) callers(counts func(caller int) bool) [][]uint32 {
	callers := make([][]uint32, len(g.edges))
	for caller, callees := range g.edges {
		for _, callee := range callees {
			if counts(caller) {
				callers[callee] = append(callers[callee], uint32(caller))
			}
		}
	}
	return callers
}

// spread marks the pending nodes, their callers, and so on.
func spread(marked []bool, pending []uint32, callers [][]uint32) {
	for len(pending) > 0 {
		node := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if !marked[node] {
			marked[node] = true
			pending = append(pending, callers[node]...)
		}
	}
}

func (g *callGraph) scanReferences(m *wasm.Module, code []wasm.Instr) {
	for i := range code {
		if code[i].Op == wasm.RefFunc {
			g.addressTaken(m, code[i].Index)
		}
	}
}

func (g *callGraph) addressTaken(m *wasm.Module, function uint32) {
	node := g.signature[m.FunctionType(function)]
	g.edges[node] = append(g.edges[node], function)
}

// callee gives the node that an instruction of the original calls, if it is a call.
func (g *callGraph) callee(in *wasm.Instr) (uint32, bool) {
	switch in.Op {
	case wasm.Call, wasm.ReturnCall:
		return in.Index, true
	case wasm.CallIndirect, wasm.ReturnCallIndirect:
		return g.signature[in.Index], true
	default:
		return 0, false
	}
}

// mayThrow reports whether an instruction of the original is a call that an exception may come out of.
func (g *callGraph) mayThrow(in *wasm.Instr) bool {
	callee, ok := g.callee(in)
	return ok && g.throws[callee]
}

// components numbers the strongly connected components of a graph, by Tarjan's algorithm.
func components(edges [][]uint32) []uint32 {
	component := make([]uint32, len(edges))
	order := make([]uint32, len(edges))
	var open []uint32 // visited, and in no component yet
	var visited uint32
	var visit func(v uint32) uint32
	visit = func(v uint32) uint32 {
		visited++
		order[v] = visited
		low, start := visited, len(open)
		open = append(open, v)
		for _, w := range edges[v] {
			if order[w] == 0 {
				low = min(low, visit(w))
			} else if component[w] == 0 {
				low = min(low, order[w])
			}
		}
		if low == order[v] {
			for _, w := range open[start:] {
				component[w] = low
			}
			open = open[:start]
		}
		return low
	}
	for v := range edges {
		if order[v] == 0 {
			visit(uint32(v))
		}
	}
	return component
}
