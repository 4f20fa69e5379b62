package main

import (
	"slices"
	"strings"
)

// A callbackInterface is one of mpi_f08's abstract interfaces. The standard gives their
// arguments no intents, and a user's procedure must match in that too.
type callbackInterface struct {
	name    string // without MPI_
	dummies []dummy
}

func callbackInterfaces() []callbackInterface {
	const (
		integer = "integer"
		wide    = "integer(8)"
		address = "type(c_ptr), value"
	)
	var (
		datatype = dummy{name: "datatype", declaration: "type(MPI_Datatype)"}
		state    = dummy{name: "extra_state", declaration: wide}
		ierror   = dummy{name: "ierror", declaration: integer}
	)
	named := func(name, declaration string) dummy { return dummy{name: name, declaration: declaration} }

	all := []callbackInterface{
		{"Grequest_query_function", []dummy{state, named("status", "type(MPI_Status)"), ierror}},
		{"Grequest_free_function", []dummy{state, ierror}},
		{"Grequest_cancel_function", []dummy{state, named("complete", "logical"), ierror}},
		{"Datarep_extent_function", []dummy{datatype, named("extent", wide), state, ierror}},
	}
	for _, form := range []struct{ suffix, count string }{{"", integer}, {"_c", wide}} {
		operands := []dummy{named("invec", address), named("inoutvec", address), named("len", form.count), datatype}
		converted := []dummy{named("userbuf", address), datatype, named("count", form.count), named("filebuf", address),
			named("position", wide), state, ierror}
		all = append(all,
			callbackInterface{"User_function" + form.suffix, operands},
			callbackInterface{"Datarep_conversion_function" + form.suffix, converted})
	}
	for _, object := range []string{"Comm", "File", "Session", "Win"} {
		handle := named(strings.ToLower(object), "type(MPI_"+object+")")
		all = append(all, callbackInterface{object + "_errhandler_function", []dummy{handle, named("error_code", integer)}})
	}
	for _, object := range []struct{ prefix, handleType string }{{"Comm", "Comm"}, {"Type", "Datatype"}, {"Win", "Win"}} {
		handle := named(strings.ToLower(object.handleType), "type(MPI_"+object.handleType+")")
		old := named("old"+strings.ToLower(object.prefix), handle.declaration)
		keyval := named(strings.ToLower(object.prefix)+"_keyval", integer)
		copied := []dummy{old, keyval, state, named("attribute_val_in", wide), named("attribute_val_out", wide),
			named("flag", "logical"), ierror}
		deleted := []dummy{handle, keyval, named("attribute_val", wide), state, ierror}
		all = append(all,
			callbackInterface{object.prefix + "_copy_attr_function", copied},
			callbackInterface{object.prefix + "_delete_attr_function", deleted})
	}
	return all
}

func hasCallbackInterface(name string) bool {
	return slices.ContainsFunc(callbackInterfaces(), func(c callbackInterface) bool { return c.name == name })
}
