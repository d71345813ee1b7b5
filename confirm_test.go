package lotse_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/lotse-mcp/lotse"
	"github.com/lotse-mcp/lotse/lotsetest"
	"github.com/lotse-mcp/lotse/model"
)

func TestAWriteWaitsForAPersonsConsent(t *testing.T) {
	b := newBooks()
	server := lotsetest.New(t, b.app(lotse.Confirm("Void {id}?")))
	args := Args{"id": "#1"}

	equal(t, server.Fails("ConfirmationUnavailable", "billing_void_invoice", args).Applied, "no")
	server.WithPerson(func(string) bool { return false }).Fails("Declined", "billing_void_invoice", args)
	equal(t, b.writes, 0)

	server.WithPerson(func(question string) bool {
		equal(t, question, "Void \"INV-1\"?\n\nTool: billing_void_invoice\nid: \"INV-1\"")
		return true
	}).OK("billing_void_invoice", args)
	equal(t, b.writes, 1)
}

func TestAConfirmationIsGoodOnceForOneCall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBooks()
		registry := lotsetest.New(t, b.app(lotse.Confirm("Sure?"), lotse.Repeatable())).Registry
		call := func(caller, id string, reply *lotse.Reply) lotse.Result {
			return registry.Call(t.Context(), lotse.Request{
				Caller: lotse.Caller{ID: caller}, Tool: "billing_void_invoice", Arguments: []byte(`{"id":"` + id + `"}`),
				CanConfirm: true, Reply: reply,
			})
		}
		yes := func() *lotse.Reply {
			return &lotse.Reply{State: call("a", "INV-1", nil).Question.State, Accepted: true}
		}

		stale := yes()
		time.Sleep(11 * time.Minute)
		declined := yes()
		equal(t, call("a", "INV-1", &lotse.Reply{State: declined.State}).Code, "Declined")
		for name, result := range map[string]lotse.Result{
			"unasked":          call("a", "INV-1", &lotse.Reply{Accepted: true}),
			"made up":          call("a", "INV-1", &lotse.Reply{State: "AAAA", Accepted: true}),
			"other arguments":  call("a", "INV-2", yes()),
			"another caller":   call("b", "INV-1", yes()),
			"expired":          call("a", "INV-1", stale),
			"already declined": call("a", "INV-1", declined),
		} {
			if result.Code != "InvalidConfirmation" {
				t.Errorf("%s: %s", name, result.Body)
			}
		}
		equal(t, b.writes, 0)

		once := yes()
		equal(t, call("a", "INV-1", once).Code, "")
		equal(t, call("a", "INV-1", once).Code, "InvalidConfirmation")
		equal(t, b.writes, 1)
	})
}

func TestTheQuestionMasksOnlyWhatIsConcealed(t *testing.T) {
	type Transfer struct {
		Amount int    `json:"amount"`
		IBAN   string `json:"iban" mask:"full"`
	}
	type Batch struct {
		Transfers []Transfer `json:"transfers"`
	}
	var asked string
	serveOne(t, lotse.Tool{Verb: lotse.VerbMutation, Params: model.Of[Batch](), Handler: returning(nil)}, lotse.Confirm("Pay?")).
		WithPerson(func(question string) bool { asked = question; return true }).
		OK("tool", Args{"transfers": []any{Args{"amount": 5000, "iban": secret}}})
	contains(t, asked, `transfers: [{"amount":5000,"iban":"[masked]"}]`)
}
