package c

import (
	"fmt"
	"strings"
	"testing"

	"github.com/offsetmap/offsetmap/internal/gen/outline/outlinetest"
	"github.com/offsetmap/offsetmap/internal/schema"
	"github.com/offsetmap/offsetmap/internal/testkit"
)

const prelude = `#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
static unsigned char source[1 << 20], target[1 << 20];
static void print_int(int64_t v) { printf("%" PRId64 "\n", v); }
static void print_uint(uint64_t v) { printf("%" PRIu64 "\n", v); }
static void print_float(double v) { uint64_t b; memcpy(&b, &v, 8); if (isnan(v)) puts("NaN"); else print_uint(b); }
static void print_hex(const void *p, size_t n) { for (size_t i = 0; i < n; i++) printf("%02x", ((const unsigned char *)p)[i]); puts(""); }
int main(void) {
FILE *in = fopen("` + outlinetest.Source + `", "rb"), *out = fopen("` + outlinetest.Target + `", "r+b");
size_t n, size = fread(target, 1, fread(source, 1, sizeof source, in), out);
const char *text;
`

// guards tries, on the hostile schema, what must be refused or cut short.
const guards = `unsigned char r[HOSTILE_SIZE] = {0};
assert(hostile_set_grid(r, 1, 1, "ab", 2) && !hostile_set_grid(r, 1, 1, "wxyz", 4) && !hostile_set_grid(r, 1, 1, "x\0y", 3));
assert(memcmp(hostile_get_grid(r, 1, 1, &n), "ab", 2) == 0 && n == 2);
hostile_set_wide_middle(r, 0, UINT64_MAX);
assert(hostile_get_wide(r, 0) == HOSTILE_WIDE_MIDDLE_MASK);
assert(memcmp(hostile_get_raw(source), HOSTILE_RAW_CONST, HOSTILE_RAW_LENGTH) == 0);
assert(strcmp(hostile_get_text(source, &n), HOSTILE_TEXT_CONST) == 0);
assert(hostile_get_least(source) == HOSTILE_LEAST_CONST && hostile_get_most(source) == HOSTILE_MOST_ALL);
assert(strcmp(hostile_choice_get_tag(hostile_get_choice(source), &n), HOSTILE_CHOICE_UNION_TAG) == 0);
`

func TestRoundTrip(t *testing.T) {
	gcc, gxx := testkit.Tool(t, "gcc"), testkit.Tool(t, "g++")
	suite := outlinetest.NewSuite(t, outlinetest.Language{Style: Style, Generate: Generate})
	var includes, main strings.Builder
	for _, c := range suite.Cases {
		suite.Write(c.ID+".h", string(c.Code))
		fmt.Fprintf(&includes, "#include \"%[1]s.h\"\n#include \"%[1]s.h\"\n", c.ID)
		for _, copied := range c.Copies {
			main.WriteString(statement(c, copied) + "\n")
		}
		for _, call := range c.Calls {
			fmt.Fprintf(&main, "print_int(%s(%s));\n", call.Name, call.Join(literal))
		}
	}
	suite.Write("main.c", includes.String()+prelude+guards+main.String()+"rewind(out);\nreturn fwrite(target, 1, size, out) != size;\n}\n")
	strict := strings.Fields("-Wall -Wextra -Wpedantic -Wconversion -Wsign-conversion -Wshadow -Wcast-qual -Wcast-align=strict -Werror main.c")
	suite.Run(append([]string{gxx, "-std=c++11", "-fsyntax-only", "-x", "c++"}, strict...)...)
	suite.Run(append([]string{gcc, "-std=c11", "-fsanitize=undefined", "-o", "main"}, strict...)...)
	suite.Check("./main")
}

// arguments returns those of the accessor at the end of a path.
func arguments(file string, c *outlinetest.Case, path []outlinetest.Step) string {
	record := fmt.Sprint(file, " + ", c.Base)
	for _, step := range path[:len(path)-1] {
		record = map[string]string{"source": step.Get, "target": step.Set}[file] + "(" + record + step.Args + ")"
	}
	return "(" + record + path[len(path)-1].Args
}

func statement(c *outlinetest.Case, copied outlinetest.Copy) string {
	get, set := copied.Get+arguments("source", c, copied.From), ""
	if copied.Set != "" {
		set = copied.Set + arguments("target", c, copied.To)
	}
	print := "print_uint"
	switch kind := copied.Kind; {
	case kind == schema.String:
		return fmt.Sprintf("text = %s, &n); print_hex(text, n); assert(%s, text, n));", get, set)
	case kind == schema.Bytes:
		return fmt.Sprintf("print_hex(%[1]s), %[3]s); memcpy(%[2]s), %[1]s), %[3]s);", get, set, copied.Last().LengthName)
	case kind.IsFloat():
		print = "print_float"
	case kind.IsSigned():
		print = "print_int"
	}
	if set != "" {
		set += ", " + get + "));"
	}
	return print + "(" + get + ")); " + set
}
