package fortran

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"wrun/abi"
	"wrun/toolchain/internal/llvmir"
)

// An actual is an argument as the program passes it.
type actual struct {
	typ, value *node
}

func (p *program) planArguments(at site, call *node) ([]llvmir.Argument, error) {
	types, values := p.symbol(call).at(2).at(0), call.firstOf(listKind)
	arguments := make([]llvmir.Argument, len(at.routine.Params))
	var problems []error
	for i, param := range at.routine.Params {
		given := actual{types.at(i), values.at(i).at(0)}
		for given.value.is("ArrayPhysicalCast", "StringPhysicalCast") {
			given.value = given.value.at(0)
		}
		var err error
		if param.Type == "buffer" || param.Name == "buffer_addr" {
			arguments[i], err = p.planBuffer(at.routine, i, given)
		} else {
			arguments[i], err = planValue(param, given)
		}
		arguments[i].Written = param.Direction == abi.Out || param.Direction == abi.InOut
		if err != nil {
			problems = append(problems, at.errorf("argument %d of MPI_%s (%s) %v", i+1, at.routine.Name, param.Name, err))
		}
	}
	return arguments, errors.Join(problems...)
}

var kindNames = map[string]string{"Aint": "MPI_ADDRESS_KIND", "Count": "MPI_COUNT_KIND", "Offset": "MPI_OFFSET_KIND"}

// planValue checks an argument that is not a buffer. A scalar integer of another
// kind is converted, because programs often assume that addresses have 8 bytes.
func planValue(param abi.Param, given actual) (llvmir.Argument, error) {
	scalar, want := element(given.typ), 4
	switch {
	case strings.Contains(param.Type, "_function"), strings.HasPrefix(param.Type, "argv"):
		return llvmir.Argument{}, nil
	case param.Type == "string":
		return llvmir.Argument{}, unless(scalar.is("String") && rank(given.typ) == 0, "must be a character string")
	case param.Type == "pointer" && scalar.is("CPtr"), param.Type == "Status" && scalar.is("StructType"), param.Type == "bool" && scalar.is("Logical"):
		return llvmir.Argument{}, nil
	case param.Type == "bool" && (param.Array || !scalar.is("Integer")):
		return llvmir.Argument{}, errors.New("must be logical")
	case !scalar.is("Integer"):
		return llvmir.Argument{}, errors.New("must be an integer")
	case param.Type == "Status" && given.value.is("Var") && rank(given.typ) == 0:
		return llvmir.Argument{}, errors.New("must be an array of MPI_STATUS_SIZE integers")
	case param.Type == "bool":
		want = 1
	case param.Wide():
		want = 8
	}
	if byteSize(scalar) == want {
		return llvmir.Argument{}, nil
	}
	if rank(given.typ) > 0 || param.Type == "Status" || param.Array && !given.value.is("Var", "IntegerConstant") {
		return llvmir.Argument{}, fmt.Errorf("must be an array of integer(kind=%s)", cmp.Or(kindNames[param.Type], "MPI_INTEGER_KIND"))
	}
	return llvmir.Argument{Passing: llvmir.Resized, Size: byteSize(scalar), WantedSize: want}, nil
}

func unless(ok bool, problem string) error {
	if ok {
		return nil
	}
	return errors.New(problem)
}

func (p *program) planBuffer(routine abi.Call, index int, given actual) (llvmir.Argument, error) {
	scalar, isArray := element(given.typ), rank(given.typ) > 0
	argument := llvmir.Argument{Size: byteSize(scalar)}
	switch {
	case routine.Name == "Sizeof":
		if argument.Passing = llvmir.SizeOnly; scalar.is("String") {
			argument.Size = scalar.at(1).at(0).number()
		}
		return argument, unless(argument.Size > 0, "must have an intrinsic type of constant size")
	case scalar.is("StructType") && scalar.at(0).contains("String"):
		return argument, errors.New("has a character component, which LFortran keeps outside the variable: send that component by itself")
	case scalar.is("String") && isArray:
		argument.Passing = llvmir.CharacterArray
	case scalar.is("String"):
		argument.Passing = llvmir.Characters
	case routine.Name == "Get_address" || routine.Name == "Address":
		argument.Passing = llvmir.FirstElement
	case !keepsBuffers(routine):
	case hasOwnLayout(routine, index):
		argument.Passing = llvmir.Described
	default:
		argument.Passing = llvmir.Contiguous
	}
	if argument.Passing != llvmir.Described && argument.Passing != llvmir.Packed && argument.Passing != llvmir.FirstElement && hasGaps(given.value) {
		return argument, errors.New("is a section with gaps, which this call cannot take: copy it to a contiguous array")
	}
	if keepsBuffers(routine) {
		return argument, p.checkStaysPut(given)
	}
	return argument, nil
}

// keepsBuffers reports whether a routine uses the place of its buffers after it returns.
func keepsBuffers(routine abi.Call) bool {
	return slices.ContainsFunc(routine.Params, func(p abi.Param) bool { return p.Type == "Request" || p.Type == "Win" }) ||
		strings.HasSuffix(routine.Name, "_begin") || strings.HasSuffix(routine.Name, "_end") ||
		strings.Contains(strings.ToLower(routine.Name), "attach") || strings.HasSuffix(strings.ToLower(routine.Name), "address")
}

// hasOwnLayout reports whether a buffer is followed by a count and a datatype that
// describe all of it, and nothing else.
func hasOwnLayout(routine abi.Call, index int) bool {
	rest := routine.Params[index+1:]
	return (routine.Form == abi.NotCollective || routine.Base == "Bcast") &&
		len(rest) > 1 && strings.HasSuffix(rest[0].Name, "count") && rest[1].Type == "Datatype"
}

// hasGaps reports whether a section is plainly not contiguous: it steps by other
// than one, or has a single subscript before a range.
func hasGaps(value *node) bool {
	if !value.is("ArraySection") {
		return false
	}
	afterSingle := false
	for _, subscript := range value.at(1).items {
		step := subscript.at(2)
		if step.isEmpty() {
			afterSingle = true
		} else if afterSingle || step.is("IntegerUnaryMinus") || step.is("IntegerConstant") && step.at(0).number() != 1 {
			return true
		}
	}
	return false
}

// checkStaysPut refuses a buffer that LFortran would replace with a copy.
func (p *program) checkStaysPut(given actual) error {
	value := given.value
	if rank(given.typ) == 0 {
		isCopied := value.is("Var") && p.captured[p.symbol(value)] && p.symbol(value).is("Variable")
		return unless(!isCopied, "is a scalar that a procedure shares with one inside it, which LFortran copies to and fro: make it an array of one element")
	}
	if value.is("ArraySection") {
		value = value.at(0)
	}
	if value.is("StructInstanceMember") {
		// The member of each element of an array has the array's rank, not its own.
		member := p.symbol(&node{items: value.items[1:]})
		whole := p.symbol(&node{items: member.items[min(2, len(member.items)):]})
		if rank(whole.firstOf("Array", "Pointer", "Allocatable")) > 0 || whole.isEmpty() {
			return nil
		}
	}
	return unless(value.is("Var", "ArrayConstant"), "would be a temporary copy, gone before the operation completes: pass a variable")
}
