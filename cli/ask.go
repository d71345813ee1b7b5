package cli

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/lotse-mcp/lotse/client"
)

// asker answers a server's questions: by --yes, at the terminal, or else with no.
type asker struct {
	yes bool

	oneAtATime sync.Mutex
	keyboard   *bufio.Reader // nil without a terminal
}

func newAsker(yes bool) *asker {
	a := &asker{yes: yes}
	if isTerminal(os.Stdin) {
		a.keyboard = bufio.NewReader(os.Stdin)
	}
	return a
}

func (a *asker) ask(ctx context.Context, question client.Question) (client.Answer, error) {
	a.oneAtATime.Lock()
	defer a.oneAtATime.Unlock()
	form := parseSchema(question.Schema)
	consent, isConfirmation := consentTo(form)
	fmt.Fprintln(os.Stderr, question.Message)

	switch {
	case a.yes && isConfirmation:
		fmt.Fprintln(os.Stderr, "Agreed by --yes.")
		return consent, nil
	case a.keyboard == nil && isConfirmation:
		fmt.Fprintln(os.Stderr, "Declined, as there is no terminal to ask on. Pass --yes to agree.")
		return client.Answer{}, nil
	case a.keyboard == nil:
		fmt.Fprintln(os.Stderr, "Declined, as there is no terminal to fill in the form on.")
		return client.Answer{}, nil
	}

	if len(form.Properties) > len(consent.Values) {
		consent.Values = a.fillIn(ctx, form)
	}
	if reply := strings.ToLower(a.readLine(ctx, "Go ahead? [y/N] ")); reply != "y" && reply != "yes" {
		return client.Answer{}, nil
	}
	return consent, nil
}

// consentTo returns the answer that means yes, and whether that is all the
// form needs: it requires nothing, or only the tick of one box.
func consentTo(form schema) (consent client.Answer, suffices bool) {
	consent.Accepted = true
	if len(form.Required) == 1 && slices.Contains(form.property(form.Required[0]).types(), "boolean") {
		consent.Values = map[string]any{form.Required[0]: true}
	}
	return consent, len(form.Required) == len(consent.Values)
}

func (a *asker) fillIn(ctx context.Context, form schema) map[string]any {
	values := map[string]any{}
	for _, field := range form.Properties {
		if text := a.readLine(ctx, describeArgument(field, form)+": "); text != "" {
			var value any
			_ = json.Unmarshal(field.encode(text), &value) // encode returns valid JSON
			values[field.name] = value
		}
	}
	return values
}

// readLine returns "" at the end of input or after an interrupt.
func (a *asker) readLine(ctx context.Context, prompt string) string {
	if ctx.Err() != nil {
		return ""
	}
	fmt.Fprint(os.Stderr, prompt)
	typed := make(chan string, 1)
	go func() {
		line, _ := a.keyboard.ReadString('\n')
		typed <- strings.TrimSpace(line)
	}()
	select {
	case line := <-typed:
		return line
	case <-ctx.Done():
		return ""
	}
}
