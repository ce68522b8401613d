package rust

import (
	"fmt"
	"strings"
	"testing"

	"github.com/offsetmap/offsetmap/internal/gen/outline"
	"github.com/offsetmap/offsetmap/internal/gen/outline/outlinetest"
	"github.com/offsetmap/offsetmap/internal/schema"
	"github.com/offsetmap/offsetmap/internal/testkit"
)

const prelude = `fn int(v: i128) { println!("{}", v) }
fn float(v: f64) { if v.is_nan() { println!("NaN") } else { println!("{}", v.to_bits()) } }
fn hex(v: &[u8]) { for b in v { print!("{:02x}", b) } println!() }
fn place(v: Option<usize>) { int(v.map_or(-1, |v| v as i128)) }
fn main() {
let source = std::fs::read("` + outlinetest.Source + `").unwrap();
let mut target = std::fs::read("` + outlinetest.Target + `").unwrap();
guards(&source);
for case in CASES { case(&source, &mut target) }
std::fs::write("` + outlinetest.Target + `", target).unwrap();
}
`

// guards tries, on the hostile schema, what must be refused or cut short.
const guards = `fn guards(source: &[u8]) {
use case0::{Hostile, HostileChoice, HostileMost};
let mut r = Hostile([0; Hostile::SIZE]);
assert!(r.set_grid(1, 1, "ab").is_ok() && r.set_grid(1, 1, "wxyz").is_err() && r.set_grid(1, 1, "x\0y").is_err());
assert_eq!(r.grid(1, 1), Ok("ab"));
r.set_wide_middle(0, u64::MAX);
assert_eq!(r.wide(0), Hostile::WIDE_MIDDLE_MASK);
assert!(Hostile::from_bytes(&r.0[1..]).is_none() && Hostile::slice_from_bytes(&r.0[1..]).is_none());
let hook = std::panic::take_hook();
std::panic::set_hook(Box::new(|_| ()));
let past_the_end = std::panic::catch_unwind(|| r.wide(2));
std::panic::set_hook(hook);
assert!(past_the_end.is_err());
let s = Hostile::from_bytes(source).unwrap();
assert_eq!((*s.raw(), s.text(), s.least(), s.most()), (Hostile::RAW_CONST, Ok(Hostile::TEXT_CONST), Hostile::LEAST_CONST, HostileMost::ALL));
assert_eq!(s.choice().tag(), Ok(HostileChoice::UNION_TAG));
}
`

func TestRoundTrip(t *testing.T) {
	rustc := testkit.Tool(t, "rustc")
	suite := outlinetest.NewSuite(t, outlinetest.Language{Style: Style, Generate: Generate})
	var modules, names, functions strings.Builder
	for _, c := range suite.Cases {
		suite.Write(c.ID+".rs", string(c.Code))
		modules.WriteString("mod " + c.ID + ";\n")
		names.WriteString(c.ID + ",")
		functions.WriteString(function(c))
	}
	suite.Write("lib.rs", "#![no_std]\n"+modules.String())
	suite.Run(rustc, "-Dwarnings", "--edition=2018", "--crate-type=lib", "--emit=metadata", "lib.rs")
	suite.Write("main.rs", modules.String()+prelude+guards+functions.String()+"const CASES: &[fn(&[u8], &mut [u8])] = &["+names.String()+"];")
	suite.Run(rustc, "-Dwarnings", "--edition=2021", "main.rs")
	suite.Check("./main")
}

func function(c *outlinetest.Case) string {
	var b strings.Builder
	root := c.ID + "::" + c.Root.Name
	fmt.Fprintf(&b, "#[allow(unused_variables)]\nfn %s(source: &[u8], target: &mut [u8]) {\n", c.ID)
	if len(c.Copies) > 0 {
		fmt.Fprintf(&b, "let source = %s::from_bytes(&source[%d..]).unwrap();\n", root, c.Base)
		if c.Root.Fixed {
			fmt.Fprintf(&b, "let target = &mut %s::slice_from_bytes_mut(&mut target[%d..][..%d]).unwrap()[0];\n", root, c.Base, c.Root.Size)
		} else {
			fmt.Fprintf(&b, "let target = %s::from_bytes_mut(&mut target[%d..]).unwrap();\n", root, c.Base)
		}
	}
	for _, copied := range c.Copies {
		b.WriteString(statement(copied) + "\n")
	}
	for _, call := range c.Calls {
		fmt.Fprintf(&b, "place(%s::%s(%s));\n", root, call.Name, call.Join(func(arg outline.Constant) string {
			if arg.Kind == schema.Boolean {
				return fmt.Sprint(arg.Raw != 0)
			}
			return arg.Number()
		}))
	}
	return b.String() + "}\n"
}

// method returns a call of the accessor at the end of a path.
func method(record string, path []outlinetest.Step, name, value string) string {
	writing := record == "target"
	for _, step := range path[:len(path)-1] {
		record += "." + map[bool]string{false: step.Get, true: step.Set}[writing] + "(" + strings.TrimPrefix(step.Args, ", ") + ")"
	}
	return record + "." + name + "(" + strings.TrimPrefix(path[len(path)-1].Args+value, ", ") + ")"
}

func statement(copied outlinetest.Copy) string {
	get := method("source", copied.From, copied.Get, "")
	print := "int(" + get + ".into());"
	switch {
	case copied.Kind == schema.String:
		return "hex(" + get + ".unwrap().as_bytes());" + method("target", copied.To, copied.Set, ", "+get+".unwrap()") + ".unwrap();"
	case copied.Kind == schema.Bytes:
		return "hex(" + get + "); *" + method("target", copied.To, copied.Set, "") + " = *" + get + ";"
	case copied.Kind.IsFloat():
		print = "float(" + get + ".into());"
	}
	if copied.Set == "" {
		return print
	}
	return print + method("target", copied.To, copied.Set, ", "+get) + ";"
}
