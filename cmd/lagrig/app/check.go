package app

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/lagrig/lagrig/autoscaler/check"
	"github.com/lagrig/lagrig/autoscaler/manifest"
)

func newCheckCommand() *cobra.Command {
	var (
		options                check.Options
		asJSON, convert, quiet bool
		failOn                 = check.Error
	)
	cmd := &cobra.Command{
		Use:   "check PATH...",
		Short: "Find settings that KEDA will ignore, refuse or misread, before you deploy",
		Long: `Check reads manifests from files, folders or standard input (-), and contacts nothing. Each finding gives the
file and line, the value really in force, and the fix. Give it the Deployment, Secrets, ResourceQuota and Dapr
objects too, and it checks that they agree with the ScaledObject.

It exits with 1 if it finds an error, and with 2 if a file cannot be read or there is nothing to check.`,
		Example: `  lagrig check deploy/
  lagrig check deploy/ --partitions orders=12 --keda-version 2.14 --fail-on warning
  helm template ./chart | lagrig check -
  lagrig check --convert old.yaml > new.yaml`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, paths []string) error {
			set := manifest.Read(cmd.InOrStdin(), paths...)
			report := check.All(set, options)
			least := check.Note
			if quiet {
				least = failOn
			}
			var err error
			switch {
			case asJSON:
				err = writeJSON(cmd.OutOrStdout(), report)
			case convert:
				err = errors.Join(check.WriteConverted(cmd.OutOrStdout(), set), report.WriteText(cmd.ErrOrStderr(), least))
			default:
				err = report.WriteText(cmd.OutOrStdout(), least)
			}
			if err != nil {
				return err
			}
			return report.Verdict(failOn)
		},
	}
	options.Version = check.Latest
	flags := cmd.Flags()
	flags.Var(&options.Partitions, "partitions", "partition count of every topic, or of one; may be repeated")
	flags.Var(&options.Version, "keda-version", "release of KEDA that the manifests are for")
	flags.Var(&failOn, "fail-on", "mildest finding that fails the check: error, warning or note")
	flags.BoolVarP(&quiet, "quiet", "q", false, "print only the findings that fail the check")
	flags.BoolVar(&asJSON, "json", false, "print the objects and findings as JSON")
	flags.BoolVar(&convert, "convert", false, "print the KEDA objects in today's API; findings go to stderr")
	cmd.MarkFlagsMutuallyExclusive("json", "convert")
	return cmd
}
