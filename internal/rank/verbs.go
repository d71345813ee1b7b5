package rank

import (
	"strings"
	"sync"

	"github.com/lotse-mcp/lotse/internal/spell"
)

// verbsByAction lists verbs and verb phrases by what they may mean.
var verbsByAction = map[action]string{
	lists: "list, enumerate, browse, search, filter, page through, scroll, query",
	reads: `get, show, see, view, read, fetch, retrieve, return, find, look, look up, look at, display, check, inspect, tell me, give me, show me,
		download, count, describe, lookup, pull up, know, print, compare, locate, grab, obtain, load, find out, figure out,
		catch up, suggest, recommend, summarize, watch for, monitor`,
	creates: `create, new, insert, register, write, compose, draft, file, set up, spin up, generate, schedule, plan, book, record, log,
		upload, invite, build, provision, define, raise, issue, onboard, sign up, propose, place, cut, back up, draw, produce, enroll, reserve, order`,
	creates | performs: "post, send, submit, start, begin, publish, share, reply, ask, request, report, import, copy, duplicate, clone, leave a, initiate, kick off, launch, announce, say, notify, email, message, remind, buy",
	creates | updates:  "add, make, put, give, grant, assign, attach, save, store, upsert, push, tag, label, configure, open a, open an, open new",
	updates:            "update, edit, modify, change, rename, patch, alter, adjust, fix, correct, replace, set, amend, reword, reschedule, increase, decrease, lower, bump, extend, overwrite, reassign, upgrade, downgrade, switch, tweak",
	updates | performs: "close, reopen, mark, move, enable, activate, archive, resolve, turn on, pause, resume, mute, lock, hide, complete, finish, restore, reset",
	deletes: `delete, remove, destroy, erase, drop, purge, wipe, get rid of, discard, trash, kick, leave, throw away, throw out, take off, take down,
		take out, tear down, clean up, clear, forget, dismiss, expel, evict, lift, strip, prune, clean out,
		take away, take back, free up, scrap, retire, no longer`,
	deletes | performs:           "cancel, revoke, abort, terminate, end, kill, detach, withdraw, void, undo, disconnect, call off, abandon, reverse, shut down",
	deletes | updates | performs: "stop, disable, deactivate, turn off, suspend",
	creates | updates | performs: "run, trigger, execute, approve, accept, reject, decline, merge, transfer, hand over, convert, pay, retry, rerun, sync, apply, turn",
}

// verbs maps the stems of a verb or verb phrase to its meaning.
var verbs = sync.OnceValue(func() map[string]action {
	meanings := map[string]action{}
	for meaning, list := range verbsByAction {
		for phrase := range strings.SplitSeq(list, ",") {
			meanings[strings.Join(stems(phrase), " ")] = meaning
		}
	}
	return meanings
})

// plainWords say nothing of what a tool acts on.
var plainWords = sync.OnceValue(func() map[string]bool {
	return spell.Set(strings.Join(stems(`list get show see view fetch retrieve return find look display give tell know
		create new make add put post set update edit modify change patch delete remove take use
		information detail thing stuff single`), " "))
})

func stems(phrase string) []string {
	words := strings.Fields(phrase)
	for i, word := range words {
		words[i] = stem(word)
	}
	return words
}
