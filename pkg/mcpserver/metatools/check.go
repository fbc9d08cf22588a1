package metatools

import (
	"cmp"
	"context"
	"io"
	"time"

	"seedpipe/pkg/coherence"
	"seedpipe/pkg/fingerprint"
	"seedpipe/pkg/jsonl"
	"seedpipe/pkg/mcpserver"
	"seedpipe/pkg/probe"
	"seedpipe/pkg/registry"
	"seedpipe/pkg/text"
)

// The statuses that only a server gives.
const (
	unknownObject coherence.Status = "unknown_object"
	noSources     coherence.Status = "no_sources"
)

func check(ctx context.Context, r *registry.Registry, args mcpserver.Args) (mcpserver.Result, error) {
	name := args.String["object_name"]
	r, err := r.Select(name)
	if err != nil {
		return nothingChecked(name, unknownObject, err.Error())
	}
	if len(r.Objects[0].Sources) == 0 {
		return nothingChecked(name, noSources, "the registry lists no source of "+text.Quote(name))
	}
	lines, err := fingerprints(ctx, r.Probed(), args.Boolean["detail"])
	if err != nil {
		return nil, err
	}
	verdicts, err := coherence.Judge(lines, coherence.Options{Now: time.Now(), Limit: coherence.DefaultLimit})
	if err != nil {
		return nil, err
	}
	return mcpserver.Reply(verdicts[0], nil)
}

func nothingChecked(object string, status coherence.Status, why string) (mcpserver.Result, error) {
	return mcpserver.Reply(coherence.Verdict{
		Header: jsonl.Header{Type: coherence.LineType, V: 1}, Object: object, Status: status,
		CheckedAt: time.Now().UTC().Truncate(time.Second), Warnings: []string{"UNCHECKED: " + why},
	}, nil)
}

// fingerprints gets the record lines as coherent does: through a pipe.
func fingerprints(ctx context.Context, objects []probe.Object, detail bool) ([]*fingerprint.Line, error) {
	if !detail {
		return probe.Run(ctx, objects, probe.Options{})
	}
	var (
		in, out = io.Pipe()
		failure = make(chan error)
	)
	go func() {
		err := writeDetail(ctx, objects, out)
		out.CloseWithError(err)
		failure <- err
	}()
	lines, err := fingerprint.Read(ctx, in, "the fingerprints")
	in.CloseWithError(err)
	return lines, cmp.Or(<-failure, err)
}

func writeDetail(ctx context.Context, objects []probe.Object, out io.Writer) error {
	lines, err := probe.Run(ctx, objects, probe.Options{Detail: out})
	if err != nil {
		return err
	}
	for _, line := range lines {
		encoded, err := jsonl.Marshal(line)
		if err == nil {
			_, err = out.Write(append(encoded, '\n'))
		}
		if err != nil {
			return err
		}
	}
	return nil
}
