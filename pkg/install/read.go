package install

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"seedpipe/pkg/block"
	"seedpipe/pkg/jsonl"
	"seedpipe/pkg/stream"
)

// ReadBlocks reads block lines from path, and returns one block for each product.
// No block at all is an error: that is how a failure of blockgen shows in a pipe.
func ReadBlocks(ctx context.Context, path string) ([]block.Block, error) {
	in, err := stream.Open(ctx, path, "")
	if err != nil {
		return nil, err
	}
	defer in.Close()
	if head, _ := in.Peek(1); len(head) == 1 && slices.Contains([]byte("<#-"), head[0]) {
		return nil, fmt.Errorf("%s is Markdown, not block lines: pipe it through blockgen, without --format text", in.Name)
	}
	var blocks []block.Block
	err = jsonl.Reader{In: in, Name: in.Name}.Lines(ctx, func(line jsonl.Line) error {
		b, err := decode(line)
		if err != nil {
			return err
		}
		switch i := slices.IndexFunc(blocks, func(other block.Block) bool { return other.Product() == b.Product() }); {
		case i < 0:
			blocks = append(blocks, b)
		case blocks[i].Text() != b.Text():
			return line.Place.Wrap(fmt.Errorf("this is a second, different block of %s: pass only one", b.Product()))
		}
		return nil
	})
	if err == nil && len(blocks) == 0 {
		err = fmt.Errorf("%s holds no block line: if blockgen failed, see its message", in.Name)
	}
	return blocks, err
}

func decode(line jsonl.Line) (block.Block, error) {
	if !line.Is("block") {
		return block.Block{}, line.Place.Wrap(errors.New("this is not a block line: pipe blockgen's output into blockput"))
	}
	fields, err := jsonl.Decode[block.Line](line)
	if err != nil {
		return block.Block{}, err
	}
	b, err := fields.Block()
	if err != nil {
		return block.Block{}, line.Place.Wrap(err)
	}
	return b, nil
}
