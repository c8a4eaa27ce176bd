package cli

import (
	"bytes"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"
	"go.yaml.in/yaml/v3"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"k8s.io/cli-runtime/pkg/printers"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer/install"
)

// output is kubectl's -o flag and its companions.
type output struct {
	flags   *genericclioptions.PrintFlags
	printer printers.ResourcePrinter
	// fromJSON, if set, turns what printer wrote into YAML.
	fromJSON printers.ResourcePrinter
}

// addOutputFlags gives cmd an -o flag that also takes the command's own formats.
func addOutputFlags(cmd *cobra.Command, defaultFormat string, ownFormats ...string) *output {
	o := &output{flags: genericclioptions.NewPrintFlags("").WithTypeSetter(install.Scheme).WithDefaultOutput(defaultFormat)}
	o.flags.AddFlags(cmd)
	formats := append(o.flags.AllowedFormats(), ownFormats...)
	cmd.Flag("output").Usage = fmt.Sprintf("Output format. One of: (%s).", strings.Join(formats, ", "))
	completeFlag(cmd, "output", cobra.FixedCompletions(formats, cobra.ShellCompDirectiveNoFileComp))
	return o
}

func (o *output) format() string {
	if *o.flags.OutputFormat == "" && *o.flags.TemplatePrinterFlags.TemplateArgument != "" {
		return "go-template"
	}
	return *o.flags.OutputFormat
}

// prepare refuses a bad format before the command has done anything.
func (o *output) prepare() (err error) {
	if o.format() != "yaml" {
		o.printer, err = o.flags.ToPrinter()
		return err
	}
	o.fromJSON = &printers.YAMLPrinter{}
	o.printer, err = o.flags.TypeSetterPrinter.WrapToPrinter(o.flags.JSONYamlPrintFlags.ToPrinter("json"))
	return err
}

func (o *output) print(object runtime.Object, out io.Writer) error {
	var printed bytes.Buffer
	if err := o.printer.PrintObj(object, &printed); err != nil {
		return err
	}
	if o.fromJSON != nil {
		// The YAML printer fails on control codes that JSON leaves unescaped.
		escaped := &runtime.Unknown{Raw: []byte(escape(printed.String()))}
		printed.Reset()
		if err := o.fromJSON.PrintObj(escaped, &printed); err != nil {
			return err
		}
		if bytes.ContainsFunc(printed.Bytes(), isControl) {
			return printQuotedYAML(printed.Bytes(), out)
		}
	}
	_, err := out.Write(printed.Bytes())
	return err
}

// printQuotedYAML puts the strings that the escaper will change in double
// quotes, the one place where YAML reads an escape back as what it stands for.
func printQuotedYAML(printed []byte, out io.Writer) error {
	var document yaml.Node
	if err := yaml.Unmarshal(printed, &document); err != nil {
		return err
	}
	quoteControls(&document)
	var quoted bytes.Buffer
	if separator := "---\n"; bytes.HasPrefix(printed, []byte(separator)) {
		quoted.WriteString(separator)
	}
	encoder := yaml.NewEncoder(&quoted)
	encoder.SetIndent(2)
	encoder.CompactSeqIndent()
	if err := encoder.Encode(&document); err != nil {
		return err
	}
	_, err := out.Write(quoted.Bytes())
	return err
}

func quoteControls(node *yaml.Node) {
	if strings.ContainsFunc(node.Value, isControl) {
		node.Style = yaml.DoubleQuotedStyle
	}
	for _, child := range node.Content {
		quoteControls(child)
	}
}

// dryRun is kubectl's --dry-run flag.
type dryRun string

const (
	dryRunNone   dryRun = "none"
	dryRunClient dryRun = "client"
	dryRunServer dryRun = "server"
)

func (d *dryRun) String() string { return string(*d) }
func (d *dryRun) Type() string   { return "string" }

func (d *dryRun) Set(value string) error {
	switch *d = dryRun(value); *d {
	case dryRunNone, dryRunClient, dryRunServer:
		return nil
	default:
		return fmt.Errorf("must be %q, %q or %q", dryRunNone, dryRunServer, dryRunClient)
	}
}

// change holds the flags of a command that writes.
type change struct {
	*output
	dryRun dryRun
}

func addChangeFlags(cmd *cobra.Command) *change {
	c := &change{output: addOutputFlags(cmd, ""), dryRun: dryRunNone}
	cmd.Flags().Var(&c.dryRun, "dry-run", `One of "none", "server" (have the server check the change without keeping it) or "client" (send nothing).`)
	cmd.Flag("dry-run").NoOptDefVal = string(dryRunClient)
	completeFlag(cmd, "dry-run", cobra.FixedCompletions(
		[]string{string(dryRunNone), string(dryRunServer), string(dryRunClient)}, cobra.ShellCompDirectiveNoFileComp))
	return c
}

// serverDryRun is the DryRun field of a request's options.
func (c *change) serverDryRun() []string {
	if c.dryRun == dryRunServer {
		return []string{metav1.DryRunAll}
	}
	return nil
}

// report prints "kind/name outcome", or the object if -o asks for it.
func (c *change) report(object runtime.Object, outcome string, out io.Writer) error {
	if c.format() != "" {
		return c.print(object, out)
	}
	switch c.dryRun {
	case dryRunClient:
		outcome += " (dry run)"
	case dryRunServer:
		outcome += " (server dry run)"
	case dryRunNone:
	}
	return printers.NewTypeSetter(install.Scheme).ToPrinter(&printers.NamePrinter{Operation: outcome}).PrintObj(object, out)
}
