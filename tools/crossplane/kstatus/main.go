// Reads {"expressions": [{"status", "cel"}], "objects": [...]} from stdin, and prints for each object what
// kstatus makes of it and the status of the first expression that is true, which is how Flux uses them.
package main

import (
	"encoding/json"
	"log"
	"os"

	"github.com/google/cel-go/cel"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/cli-utils/pkg/kstatus/status"
)

type expression struct{ Status, CEL string }

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func firstTrue(expressions []expression, object map[string]any) string {
	env := must(cel.NewEnv())
	for _, e := range expressions {
		ast, issues := env.Parse(e.CEL)
		value, _, err := must(env.Program(must(ast, issues.Err()))).Eval(object)
		if err != nil {
			return "Unknown"
		}
		if value.Value() == true {
			return e.Status
		}
	}
	return "InProgress"
}

func main() {
	var input struct {
		Expressions []expression
		Objects     []unstructured.Unstructured
	}
	if err := json.NewDecoder(os.Stdin).Decode(&input); err != nil {
		log.Fatal(err)
	}
	verdicts := []map[string]string{}
	for _, object := range input.Objects {
		result := must(status.Compute(&object))
		verdicts = append(verdicts, map[string]string{
			"kstatus":     result.Status.String(),
			"message":     result.Message,
			"expressions": firstTrue(input.Expressions, object.Object),
		})
	}
	must(os.Stdout.Write(must(json.Marshal(verdicts))))
}
