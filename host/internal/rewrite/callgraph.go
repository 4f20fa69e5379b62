package rewrite

import "wrun/host/internal/wasm"

// callGraph lists the functions that each function calls directly.
func callGraph(m *wasm.Module) ([][]uint32, error) {
	callees := make([][]uint32, m.FunctionCount())
	var body wasm.Body
	for i := range m.Functions {
		if err := m.Body(i, &body); err != nil {
			return nil, err
		}
		caller := &callees[len(m.Imports)+i]
		for k := range body.Code {
			if in := &body.Code[k]; in.Op == wasm.Call || in.Op == wasm.ReturnCall {
				*caller = append(*caller, in.Index)
			}
		}
	}
	return callees, nil
}

// components numbers the strongly connected components of a graph, by Tarjan's algorithm.
func components(edges [][]uint32) []uint32 {
	component, order := make([]uint32, len(edges)), make([]uint32, len(edges))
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
