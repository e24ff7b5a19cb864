// Package junit writes a run as the JUnit XML that GitLab, Jenkins and GitHub's reporters read.
package junit

import (
	"encoding/xml"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/lagrig/lagrig/reports/human"
	"github.com/lagrig/lagrig/reports/record"
)

type counts struct {
	Name     string  `xml:"name,attr"`
	Tests    int     `xml:"tests,attr"`
	Failures int     `xml:"failures,attr"`
	Errors   int     `xml:"errors,attr"`
	Time     seconds `xml:"time,attr"`
}

type seconds string

type suites struct {
	XMLName xml.Name `xml:"testsuites"`
	counts
	Suite suite `xml:"testsuite"`
}

type suite struct {
	counts
	Timestamp  string     `xml:"timestamp,attr"`
	Properties []property `xml:"properties>property"`
	Cases      []testCase `xml:"testcase"`
}

type property struct {
	Name  string `xml:"name,attr"`
	Value string `xml:"value,attr"`
}

type testCase struct {
	Name    string   `xml:"name,attr"`
	Class   string   `xml:"classname,attr"`
	Time    seconds  `xml:"time,attr"`
	Failure *problem `xml:"failure"`
	Error   *problem `xml:"error"`
	Output  string   `xml:"system-out,omitempty"`
}

type problem struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr"`
	Text    string `xml:",chardata"`
}

// Write writes a test case for each expectation, and one for the evidence. In an inconclusive run every case is an
// error, so that none shows as passed.
func Write(w io.Writer, run *record.Run) error {
	s := suite{
		counts:     counts{Name: run.Scenario, Time: seconds(fmt.Sprintf("%.3f", run.Seconds))},
		Timestamp:  run.Started.UTC().Format("2006-01-02T15:04:05"),
		Properties: properties(run),
	}
	class := "lagrig." + run.Scenario
	s.Cases = []testCase{{Name: "the evidence is complete", Class: class, Time: s.Time, Output: human.Provenance(run)}}
	for _, outcome := range run.Expectations {
		c := testCase{Name: caseName(outcome), Class: class, Time: "0", Output: outcome.Observed}
		if !outcome.Passed && run.Verdict != record.Inconclusive {
			message := "expected " + outcome.Limit + "; " + outcome.Observed
			c.Failure = &problem{message, outcome.Kind, message + "\n\n" + diagnosis(run)}
			s.Failures++
		}
		s.Cases = append(s.Cases, c)
	}
	for i := range s.Cases {
		if s.Tests++; run.Verdict == record.Inconclusive {
			s.Cases[i].Error = &problem{run.Cause, string(run.Verdict), diagnosis(run)}
			s.Errors++
		}
	}

	text, err := xml.MarshalIndent(suites{counts: s.counts, Suite: s}, "", "  ")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, text)
	return err
}

// caseName stays the same from one baseline to the next, so that a CI server can follow the case's history.
func caseName(outcome record.Outcome) string {
	if figure, ok := record.FigureNamed(outcome.Kind); ok && outcome.Baseline != nil {
		return "no regression in " + figure.Label
	}
	return outcome.Limit
}

func properties(run *record.Run) []property {
	list := []property{{"env", run.Env}, {"autoscaler", run.Autoscaler}, {"seed", fmt.Sprint(run.Seed)}}
	for _, figure := range record.Figures {
		if value := figure.Of(&run.Summary); value != nil {
			list = append(list, property{figure.Name, strconv.FormatFloat(*value, 'f', -1, 64)})
		}
	}
	return list
}

func diagnosis(run *record.Run) string {
	paragraphs := []string{run.Cause}
	for _, finding := range run.Findings {
		paragraphs = append(paragraphs, fmt.Sprintf("%s: %s\n%s\nTry: %s", finding.Rule, finding.Message, finding.Evidence, finding.Advice))
	}
	return strings.Join(append(paragraphs, "Repeat with: "+run.Setup.Command), "\n\n")
}
