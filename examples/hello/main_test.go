package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/lotse-mcp/lotse/lotsetest"
)

func TestAnAgentGetsFromTheListToTheDetail(t *testing.T) {
	server := lotsetest.New(t, newApp())
	first := server.OK("list_harbours", nil).Items()[0]

	detail := server.OK("get_harbour", lotsetest.Args{"id": first["id"]})
	if !slices.Contains(detail.Rules, "depth: Centimetres at low tide.") || strings.Contains(detail.Text, "4711") {
		t.Errorf("the detail should explain the depth and hide the gate code: %s", detail.Text)
	}

	missing := server.Fails("HarbourNotFound", "get_harbour", lotsetest.Args{"id": "H-9"})
	if missing.Recovery != "Take an ID from list_harbours." {
		t.Errorf("recovery: %q", missing.Recovery)
	}
}
