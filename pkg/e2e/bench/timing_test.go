//go:build unix

package bench

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

var (
	bin     = flag.String("bin", "../../../bin", "the folder of the built tools")
	release = flag.String("release", "", "the folder of an earlier release's tools, which then get a row under ours")
	scale   = flag.Float64("scale", 1, "multiplies the numbers of records")
	rounds  = flag.Int("rounds", 25, "the most timed runs of each side")
	keep    = flag.String("keep", "", "a folder that keeps the generated data, for a profile or the next run")

	scratch string
	table   []string
)

const tableHead = `
| Work | Ours | CPU | Peak | Against | Took | CPU | Peak | Ratio | Of CPU | Target |
|---|--:|--:|--:|---|--:|--:|--:|--:|--:|---|
`

func TestMain(m *testing.M) {
	flag.Parse()
	if flag.Arg(0) == relayWord {
		if err := relay(flag.Arg(1), flag.Arg(2), flag.Args()[3:]); err != nil {
			panic(err)
		}
		return
	}
	scratch = *keep
	if scratch == "" {
		var err error
		scratch, err = os.MkdirTemp("", "seedpipe-bench-")
		if err != nil {
			panic(err)
		}
		defer os.RemoveAll(scratch)
	}
	m.Run()
	if len(table) > 0 {
		fmt.Print(tableHead, strings.Join(table, ""))
	}
	if len(farTable) > 0 {
		fmt.Print("\n| `fprint --values` over a link | Bytes | Round trips |\n|---|--:|--:|\n", strings.Join(farTable, ""))
	}
}

func must(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func tool(name string) string { return filepath.Join(*bin, name) }

// A pipe is commands, each with its arguments, joined as in a shell.
type pipe [][]string

// A job is one side of a race, with the answer that it must give.
type job struct {
	name string
	pipe pipe
	// fresh is a file to remove before each run.
	fresh string
	// status is that of the last command. Its output holds each of mentions, and
	// has so many lines unless that is 0.
	status, lines int
	mentions      []string
	// otherWays are a peer's further ways to the same answer. Each gets a row without a target.
	otherWays []way
}

type way struct {
	name string
	pipe pipe
}

type cost struct {
	time time.Duration
	// processor is the processes' user and system time, which other work on the machine changes less.
	processor time.Duration
	// peak is the sum of the processes' largest resident sizes, in bytes. Linux
	// reports none below this process's own, which is therefore kept small.
	peak int64
}

func (j job) run(b *testing.B) cost {
	b.Helper()
	c, err := j.try(b)
	must(b, err)
	return c
}

// try returns an error if the job ends in another status or gives a wrong answer.
func (j job) try(b *testing.B) (c cost, wrong error) {
	b.Helper()
	if j.fresh != "" {
		must(b, os.RemoveAll(j.fresh))
	}
	var out bytes.Buffer
	cmds, complaints := make([]*exec.Cmd, len(j.pipe)), make([]bytes.Buffer, len(j.pipe))
	for i, args := range j.pipe {
		cmds[i] = exec.Command(args[0], args[1:]...)
		cmds[i].Stderr = &complaints[i]
		if i > 0 {
			var err error
			cmds[i].Stdin, err = cmds[i-1].StdoutPipe()
			must(b, err)
		}
	}
	last := len(cmds) - 1
	cmds[last].Stdout = &out
	start := time.Now()
	for _, cmd := range cmds {
		must(b, cmd.Start())
	}
	for i, cmd := range slices.Backward(cmds) {
		_ = cmd.Wait() // The status tells.
		status := cmd.ProcessState.ExitCode()
		if i == last && status != j.status || i < last && status != 0 {
			wrong = errors.Join(wrong, fmt.Errorf("%s: %v: %s", cmd.Path, cmd.ProcessState, &complaints[i]))
		}
		c.processor += cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
		c.peak += peak(cmd.ProcessState)
	}
	c.time = time.Since(start)
	isMissing := func(part string) bool { return !bytes.Contains(out.Bytes(), []byte(part)) }
	if slices.ContainsFunc(j.mentions, isMissing) || j.lines > 0 && bytes.Count(out.Bytes(), []byte("\n")) != j.lines {
		wrong = errors.Join(wrong, fmt.Errorf("%s gave a wrong answer; want %d lines with %q, got:\n%.2000s",
			cmds[last].Path, j.lines, j.mentions, &out))
	}
	return c, wrong
}

func peak(state *os.ProcessState) int64 {
	size := state.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS == "darwin" {
		return size
	}
	return size << 10
}

// A target is the largest ratio of the times, and our largest peak in MiB. Either may be 0, for none.
type target struct {
	ratio float64
	mib   int64
}

func (t target) String() string {
	var limits []string
	if t.ratio > 0 {
		limits = append(limits, fmt.Sprintf("≤ %g×", t.ratio))
	}
	if t.mib > 0 {
		limits = append(limits, fmt.Sprintf("≤ %d MiB", t.mib))
	}
	return strings.Join(limits, ", ")
}

// need skips a row whose data cannot be made, and says so in the table.
func need(b *testing.B, work string, programs ...string) {
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			skip(b, work, program+" was not found")
		}
	}
}

func skip(b *testing.B, work, reason string) {
	table = append(table, fmt.Sprintf("| %s | | | | %s | | | | | | |\n", work, reason))
	b.SkipNow()
}

// To keep the whole benchmark short, a race that has taken longRace ends after
// leastRounds, and one that has taken longestRace after any timed round.
const (
	longRace    = 25 * time.Second
	longestRace = 100 * time.Second
	leastRounds = 3
)

// race enters a row in the table for each of the peer's ways. Without the peer's program, ours runs alone.
func race(b *testing.B, work string, ours, peer job, goal target) {
	if _, err := exec.LookPath(peer.pipe[0][0]); err != nil {
		our := runInTurns(b, []job{ours})[0].summary()
		table = append(table, fmt.Sprintf("| %s | %s | %s was not found | | | | | | |\n", work, our, peer.pipe[0][0]))
		return
	}
	sides := []job{ours, peer}
	for _, other := range peer.otherWays {
		peer.name, peer.pipe = other.name, other.pipe
		sides = append(sides, peer)
	}
	earlier, canCompare := ours.inRelease(b)
	if canCompare {
		sides = append(sides, earlier)
	}
	costs := runInTurns(b, sides)
	our, wanted := costs[0].summary(), goal.String()
	ratio, processorRatio := costs[0].ratios(costs[1])
	b.ReportMetric(ratio, "ratio")
	b.ReportMetric(processorRatio, "cpu-ratio")
	if goal.ratio > 0 && ratio > goal.ratio || goal.mib > 0 && our.peak > goal.mib<<20 {
		wanted += " **missed**"
	}
	head := fmt.Sprintf("%s | %s", work, our)
	for i := 1; i < len(sides); i++ {
		ratio, processorRatio := costs[0].ratios(costs[i])
		table = append(table, fmt.Sprintf("| %s | %s | %s | %.2f× | %.2f× | %s |\n",
			head, sides[i].name, costs[i].summary(), ratio, processorRatio, wanted))
		head, wanted = "| | |", ""
	}
}

// inRelease returns our job for the tools of -release, if those can do it.
func (j job) inRelease(b *testing.B) (_ job, isPossible bool) {
	if *release == "" {
		return j, false
	}
	ours := j.pipe
	j.name, j.pipe = "the earlier release", nil
	for _, command := range ours {
		command = slices.Clone(command)
		for i, word := range command {
			switch word {
			case tool(filepath.Base(word)):
				command[i] = filepath.Join(*release, filepath.Base(word))
			case filepath.Join(scratch, filledName):
				command[i] = storeOfRelease(b, word)
			}
		}
		j.pipe = append(j.pipe, command)
	}
	_, err := j.try(b)
	if err != nil {
		b.Logf("the earlier release cannot do this job: %.200s", err)
	}
	return j, err == nil
}

// runInTurns returns each job's runs, after a round to warm up. The first job is ours.
func runInTurns(b *testing.B, sides []job) []runs {
	costs := make([]runs, len(sides))
	start := time.Now()
	for round := range *rounds + 1 {
		elapsed := time.Since(start)
		if round > leastRounds && elapsed > longRace || round > 1 && elapsed > longestRace {
			break
		}
		for i, side := range sides {
			c := side.run(b)
			if round > 0 {
				costs[i] = append(costs[i], c)
			}
		}
	}
	our := costs[0].summary()
	b.ReportMetric(float64(our.time), "ns/op")
	b.ReportMetric(our.processor.Seconds(), "cpu-s")
	b.ReportMetric(float64(our.peak>>20), "MiB")
	return costs
}

// runs has one job's cost in each round.
type runs []cost

// summary returns the median of each time, and the highest peak.
func (r runs) summary() (all cost) {
	var times, processorTimes []time.Duration
	for _, c := range r {
		times, processorTimes = append(times, c.time), append(processorTimes, c.processor)
		all.peak = max(all.peak, c.peak)
	}
	all.time, all.processor = median(times), median(processorTimes)
	return all
}

// ratios returns the medians of those within each round, since a machine's speed drifts from one round to the next.
func (r runs) ratios(other runs) (ofTime, ofProcessor float64) {
	var ofTimes, ofProcessorTimes []float64
	for round, c := range r {
		ofTimes = append(ofTimes, c.time.Seconds()/other[round].time.Seconds())
		ofProcessorTimes = append(ofProcessorTimes, c.processor.Seconds()/other[round].processor.Seconds())
	}
	return median(ofTimes), median(ofProcessorTimes)
}

func median[T time.Duration | float64](values []T) T {
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}

func (c cost) String() string {
	return fmt.Sprintf("%.3g s | %.3g s | %d MiB", c.time.Seconds(), c.processor.Seconds(), c.peak>>20)
}
