// Package check reads manifests, offline, and says where KEDA will not do what they seem to say.
//
// An error needs evidence in the files: something that is merely absent from them is at most a note. No finding holds
// the value of a Secret or of a credential.
package check

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/lagrig/lagrig/autoscaler/manifest"
	"github.com/lagrig/lagrig/internal/exit"
	"github.com/lagrig/lagrig/internal/words"
	"github.com/lagrig/lagrig/internal/yamldoc"
)

// Options are the facts that manifests do not hold.
type Options struct {
	Partitions Partitions
	// Version is the KEDA that the manifests are meant for. The zero value is Latest.
	Version Version
}

// Report is the result of a check.
type Report struct {
	Objects []Object `json:"objects"`
	// Findings are in the order of files and lines.
	Findings []Finding `json:"findings"`

	version Version
	scalers int
	// unsized says that some Kafka trigger's partition count was not known.
	unsized bool
}

// Object names one object that was read.
type Object struct {
	File      string `json:"file"`
	Line      int    `json:"line"`
	Kind      string `json:"kind"`
	Name      string `json:"name"`
	Namespace string `json:"namespace,omitempty"`
}

// Count returns the number of findings of one severity.
func (r *Report) Count(severity Severity) int {
	count := 0
	for _, finding := range r.Findings {
		if finding.Severity == severity {
			count++
		}
	}
	return count
}

// Verdict is nil if everything was read and no finding is as grave as failOn. Input with nothing to check never passes.
func (r *Report) Verdict(failOn Severity) error {
	first := func(rule string) int {
		return slices.IndexFunc(r.Findings, func(f Finding) bool { return f.Rule == rule })
	}
	failing := 0
	for _, severity := range Severities[:slices.Index(Severities, failOn)+1] {
		failing += r.Count(severity)
	}
	switch unreadable, template := first(RuleUnreadable), first(RuleTemplate); {
	case unreadable >= 0:
		return exit.BadInput.Errorf("%s: %s", r.Findings[unreadable].place(), r.Findings[unreadable].Problem)
	case len(r.Objects) == 0 && template >= 0:
		return exit.BadInput.Errorf("nothing to check: %s is an unrendered template", r.Findings[template].File)
	case len(r.Objects) == 0:
		return exit.BadInput.Errorf("nothing to check: the input holds no Kubernetes object")
	case failing > 0:
		return exit.Failed.Errorf("check failed on %s", words.Count(failing, "finding"))
	}
	return nil
}

// All checks every object of a set.
func All(set *manifest.Set, options Options) *Report {
	c := newChecker(set, options)
	for _, p := range set.Unreadable {
		c.problem(p, Error, RuleUnreadable, "Cannot be read: %s.", p.Cause)
	}
	for _, p := range set.Templates {
		c.problem(p, Warning, RuleTemplate, "Not checked: %s.", p.Cause)
	}
	report := &Report{Objects: make([]Object, 0, len(set.Objects)), version: c.Version}
	for _, o := range set.Objects {
		report.Objects = append(report.Objects, Object{o.File, o.Line(""), o.Kind, o.Name, o.Namespace})
		c.object(o)
	}
	report.Findings, report.scalers, report.unsized = c.sorted(), c.scalers, c.unsized
	return report
}

// One checks a single ScaledObject of a set, and the authentication that it uses.
func One(set *manifest.Set, scaled *manifest.Scaled, options Options) []Finding {
	c := newChecker(set, options)
	c.object(scaled.Object)
	for _, auth := range scaled.Auth {
		if auth.Object != nil {
			c.object(auth.Object)
		}
	}
	return c.sorted()
}

// checker holds what is common to all objects.
type checker struct {
	Options
	set      *manifest.Set
	findings []*Finding

	referenced map[*manifest.Object]bool
	owners     map[targetKey]*manifest.Object
	topicSizes map[string]int
	scalers    int
	unsized    bool
}

func newChecker(set *manifest.Set, options Options) *checker {
	options.Version = cmp.Or(options.Version, Latest)
	c := &checker{Options: options, set: set}
	c.surveyReferences()
	c.surveyTargets()
	c.surveyTopics()
	return c
}

func (c *checker) object(o *manifest.Object) {
	s := subject{c, o}
	s.separators()
	switch {
	case o.IsScaler():
		s.identity()
		newScaler(s).check()
	case o.IsAuthentication():
		s.identity()
		s.authenticationObject()
	case o.IsDaprKafka():
		s.daprCredentials()
	default:
		s.misspelledKind()
	}
}

func (c *checker) problem(p yamldoc.Problem, severity Severity, rule, format string, args ...any) *Finding {
	finding := &Finding{File: p.File, Line: p.Line, Severity: severity, Rule: rule, Problem: fmt.Sprintf(format, args...)}
	c.findings = append(c.findings, finding)
	return finding
}

// sorted also drops repeats, since several triggers can lead to one fault in an object that they share.
func (c *checker) sorted() []Finding {
	slices.SortStableFunc(c.findings, func(a, b *Finding) int {
		return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line, a.Severity.Compare(b.Severity), cmp.Compare(a.Problem, b.Problem))
	})
	findings := make([]Finding, len(c.findings))
	for i, finding := range c.findings {
		findings[i] = *finding
	}
	return slices.Compact(findings)
}

// subject is an object under examination.
type subject struct {
	*checker
	*manifest.Object
}

// report adds a finding on the line of the field at path.
func (s subject) report(severity Severity, rule, path, format string, args ...any) *Finding {
	return s.problem(yamldoc.Problem{File: s.File, Line: s.Line(path)}, severity, rule, format, args...)
}

// at reports on the line where a value is declared, which may be in another object.
func (s subject) at(value manifest.Value, severity Severity, rule, format string, args ...any) *Finding {
	return subject{s.checker, value.Object}.report(severity, rule, value.Path, format, args...)
}

func place(o *manifest.Object, path string) string { return fmt.Sprintf("%s:%d", o.File, o.Line(path)) }
