package present_test

import (
	"encoding/json"
	"testing"

	"github.com/lotse-mcp/lotse/present"
)

type sale struct {
	Region string   `json:"region"`
	Amount *float64 `json:"amount"`
}

func TestChartsAreExactAndKeepTextAsText(t *testing.T) {
	sales := []sale{{"north", new(0.1)}, {"a|b\n\"c\" ![x](y) %%", new(2.0)}, {"north", new(0.2)}, {"south", nil}}
	const hostile = `"a#124;b #34;c#34; !#91;x#93;(y) #37;#37;"`
	for _, c := range []struct {
		chart present.Chart
		more  bool
		want  string
	}{
		{present.Chart{Kind: present.Table}, false,
			"| region | amount |\n| --- | --- |\n| north | 0.1 |\n| a\\|b \"c\" !\\[x\\](y) %% | 2 |\n| north | 0.2 |\n| south |  |\n"},
		{present.Chart{Kind: present.Pie, Label: "region"}, false, "pie\n  \"north\" : 2\n  " + hostile + " : 1\n  \"south\" : 1"},
		{present.Chart{Kind: present.Bar, Title: "Sales", Label: "region", Value: "amount"}, true,
			"xychart-beta\n  title \"Sales (this page only)\"\n  x-axis [\"north\", " + hostile + "]\n  bar [0.3, 2]"},
	} {
		listing := present.Listing{Items: sales, More: c.more, Next: func(int) (present.Action, error) { return present.Action{}, nil }}
		answer, err := present.Of[sale]("*").Chart(c.chart).Presenter().List(listing, present.Frame{})
		var got struct{ UI []present.Block }
		if err != nil || json.Unmarshal(answer.Body, &got) != nil || got.UI[0].Source != c.want {
			t.Errorf("got  %q, %v\nwant %q", got.UI, err, c.want)
		}
	}
}
