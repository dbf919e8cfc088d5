package vm

import (
	"math"
	"math/rand/v2"

	lua "github.com/yuin/gopher-lua"
)

func openMath(v *VM) {
	const radiansPerDegree = math.Pi / 180
	source := rand.NewPCG(rand.Uint64(), rand.Uint64())
	functions := v.register("math", library{
		"abs": unary(math.Abs), "ceil": unary(math.Ceil), "floor": unary(math.Floor), "sqrt": unary(math.Sqrt),
		"sin": unary(math.Sin), "cos": unary(math.Cos), "tan": unary(math.Tan),
		"asin": unary(math.Asin), "acos": unary(math.Acos), "atan": unary(math.Atan), "atan2": binary(math.Atan2),
		"sinh": unary(math.Sinh), "cosh": unary(math.Cosh), "tanh": unary(math.Tanh),
		"exp": unary(math.Exp), "log": unary(math.Log), "log10": unary(log10), "pow": binary(math.Pow),
		"fmod": binary(math.Mod), "mod": binary(math.Mod),
		"deg":   unary(func(x float64) float64 { return x / radiansPerDegree }),
		"rad":   unary(func(x float64) float64 { return x * radiansPerDegree }),
		"ldexp": binary(func(x, exponent float64) float64 { return math.Ldexp(x, toInteger(exponent)) }),
		"frexp": func(L *lua.LState) int {
			fraction, exponent := math.Frexp(checkNumber(L, 1))
			return push(L, lua.LNumber(fraction), lua.LNumber(exponent))
		},
		"modf":   mathModf,
		"max":    extreme(func(a, b float64) bool { return a > b }),
		"min":    extreme(func(a, b float64) bool { return a < b }),
		"random": v.Declare("math.random", Repeatable, random(rand.New(source))),
		"randomseed": func(L *lua.LState) int {
			source.Seed(uint64(checkInteger(L, 1)), 0)
			return 0
		},
	})
	functions.RawSetString("pi", lua.LNumber(math.Pi))
	functions.RawSetString("huge", lua.LNumber(math.Inf(1)))
}

func unary(f func(float64) float64) lua.LGFunction {
	return func(L *lua.LState) int { return push(L, lua.LNumber(f(checkNumber(L, 1)))) }
}

func binary(f func(a, b float64) float64) lua.LGFunction {
	return func(L *lua.LState) int { return push(L, lua.LNumber(f(checkNumber(L, 1), checkNumber(L, 2)))) }
}

// log10 is exact at the powers of ten. Go's is not, and floor(log10(1000)) would be 2.
func log10(x float64) float64 {
	result := math.Log10(x)
	if whole := math.Round(result); x > 0 && math.Pow10(toInteger(whole)) == x {
		return whole
	}
	return result
}

func mathModf(L *lua.LState) int {
	whole, fraction := math.Modf(checkNumber(L, 1))
	if math.IsInf(whole, 0) {
		fraction = math.Copysign(0, whole)
	}
	return push(L, lua.LNumber(whole), lua.LNumber(fraction))
}

func extreme(beats func(a, b float64) bool) lua.LGFunction {
	return func(L *lua.LState) int {
		best := checkNumber(L, 1)
		for n := 2; n <= L.GetTop(); n++ {
			if value := checkNumber(L, n); beats(value, best) {
				best = value
			}
		}
		return push(L, lua.LNumber(best))
	}
}

func random(generator *rand.Rand) lua.LGFunction {
	return func(L *lua.LState) int {
		low, count := 1, L.GetTop()
		switch {
		case count == 0:
			return push(L, lua.LNumber(generator.Float64()))
		case count == 2:
			low = checkInteger(L, 1)
		case count > 2:
			fail(L, "wrong number of arguments")
		}
		high := checkInteger(L, count)
		if low > high {
			badArgument(L, count, "interval is empty")
		}
		return push(L, lua.LNumber(low+generator.IntN(high-low+1)))
	}
}
