package termtest

import (
	"bytes"
	"io"
	"slices"
	"strings"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/vt"
)

// display is the emulator, and what real terminals do that it does not: show a
// synchronized frame only when it is whole, and wrap rows on a resize.
type display struct {
	emulator   *vt.Emulator
	modes      map[ansi.Mode]bool
	scrollback strings.Builder
	held       []byte
	answered   chan struct{}
	// keyReports is the depth of the stack of kitty's keyboard protocol.
	keyReports   int
	modifiesKeys bool
	savedTitles  int
}

func newDisplay(cols, rows int, answers io.Writer) *display {
	d := &display{emulator: vt.NewEmulator(cols, rows), modes: map[ansi.Mode]bool{}, answered: make(chan struct{})}
	d.emulator.SetCallbacks(vt.Callbacks{
		EnableMode:  func(mode ansi.Mode) { d.modes[mode] = true },
		DisableMode: func(mode ansi.Mode) { d.modes[mode] = false },
	})
	on := func(prefix, final byte, do func(ansi.Params)) {
		d.emulator.RegisterCsiHandler(ansi.Command(prefix, 0, final), func(params ansi.Params) bool {
			do(params)
			return true
		})
	}
	on('>', 'u', func(ansi.Params) { d.keyReports++ })
	on('<', 'u', func(ansi.Params) { d.keyReports-- })
	on('>', 'm', func(params ansi.Params) {
		level, _, _ := params.Param(1, 0)
		d.modifiesKeys = level > 0
	})
	on(0, 't', func(params ansi.Params) {
		const saveTitle, restoreTitle = 22, 23
		operation, _, _ := params.Param(0, 0)
		d.savedTitles += map[int]int{saveTitle: 1, restoreTitle: -1}[operation]
	})
	// The emulator blocks on a query until its answer has been read.
	go func() {
		defer close(d.answered)
		_, _ = io.Copy(answers, d.emulator)
		_, _ = io.Copy(io.Discard, d.emulator)
	}()
	return d
}

// close ends the answers through their pipe, as Emulator.Close races with Read.
func (d *display) close() {
	if pipe, ok := d.emulator.InputPipe().(io.Closer); ok {
		pipe.Close()
		<-d.answered
	}
}

func (d *display) write(output []byte) {
	d.held = append(d.held, output...)
	whole := len(d.held)
	start := bytes.LastIndex(d.held, []byte(ansi.SetModeSynchronizedOutput))
	if start > bytes.LastIndex(d.held, []byte(ansi.ResetModeSynchronizedOutput)) {
		whole = start
	}
	// In pieces, so that the emulator's own scrollback never overflows.
	for line := range bytes.Lines(d.held[:whole]) {
		_, _ = d.emulator.Write(line) // fails only once closed
		for _, row := range d.emulator.Scrollback().Lines() {
			d.scrollOut(row)
		}
		d.emulator.ClearScrollback()
	}
	d.held = d.held[whole:]
}

func (d *display) scrollOut(row uv.Line) {
	d.scrollback.WriteString(strings.TrimRight(row.String(), " ") + "\n")
}

func (d *display) screen() string {
	rows := strings.Split(d.emulator.String(), "\n")
	for i, row := range rows {
		rows[i] = strings.TrimRight(row, " ")
	}
	return strings.TrimRight(strings.Join(rows, "\n"), "\n")
}

func (d *display) text() string {
	return strings.TrimRight(d.scrollback.String()+d.screen(), "\n")
}

func (d *display) restored() bool {
	if d.keyReports != 0 || d.modifiesKeys {
		return false
	}
	for mode, on := range d.modes {
		if on != (mode == ansi.ModeAutoWrap || mode == ansi.ModeTextCursorEnable) {
			return false
		}
	}
	return d.savedTitles == 0
}

func (d *display) resize(cols, height int) {
	cursor := d.emulator.CursorPosition()
	var rows []uv.Line
	var moved uv.Position
	for y := range d.emulator.Height() {
		row := d.row(y)
		if y == cursor.Y {
			for len(row) < cursor.X {
				row = append(row, uv.EmptyCell)
			}
			down := min(cursor.X, max(len(row)-1, 0)) / cols
			moved = uv.Pos(cursor.X-down*cols, len(rows)+down)
		}
		if len(row) == 0 {
			rows = append(rows, nil)
		}
		rows = slices.AppendSeq(rows, slices.Chunk(row, cols))
	}
	for len(rows) > moved.Y+1 && len(rows[len(rows)-1]) == 0 {
		rows = rows[:len(rows)-1]
	}
	out := min(max(len(rows)-height, 0), moved.Y)
	for _, row := range rows[:out] {
		d.scrollOut(row)
	}
	rows = rows[out:]

	d.emulator.Resize(cols, height)
	for y := range height {
		for x := range cols {
			d.emulator.SetCell(x, y, nil)
		}
	}
	for y, row := range rows[:min(len(rows), height)] {
		for x, cell := range row {
			if !cell.IsZero() { // the second half of a wide character
				d.emulator.SetCell(x, y, &cell)
			}
		}
	}
	_, _ = d.emulator.WriteString(ansi.CursorPosition(moved.X+1, moved.Y-out+1))
}

// row is a row of the screen without the blanks at its end.
func (d *display) row(y int) uv.Line {
	var row uv.Line
	for x := range d.emulator.Width() {
		row = append(row, *d.emulator.CellAt(x, y))
	}
	for len(row) > 0 && row[len(row)-1].Content == " " {
		row = row[:len(row)-1]
	}
	return row
}
