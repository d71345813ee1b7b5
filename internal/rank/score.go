package rank

import (
	"math"
	"strings"
)

// score returns a score for each tool, 0 for one that mentions nothing of the task.
func (x *Index) score(t task) []float64 {
	scores := make([]float64, len(x.tools))
	best := make([]float64, len(x.tools))
	for _, c := range t.concepts {
		x.match(c, best)
		for i, score := range best {
			scores[i] += c.weight * score
		}
	}
	mentioned, asObject := t.mentions()
	for i, p := range x.tools {
		if scores[i] > 0 {
			scores[i] *= t.fit(p.does) * p.standing * (1 + headBonus*p.headMatch(asObject)) / (1 + unexplainedPenalty*p.unexplained(mentioned))
		}
	}
	return scores
}

// match scores each tool by the best of a concept's terms, so that synonyms do not add up.
func (x *Index) match(c concept, best []float64) {
	clear(best)
	ceiling := mostRarity
	if x.postings[c.own] != nil {
		// A rare synonym must not outweigh the common word that was asked for.
		ceiling = x.rarity(c.own) * mostRarityGain
	}
	for _, alternative := range c.terms {
		rarity := x.rarity(alternative.term)
		if alternative.term != c.own {
			rarity = min(rarity, ceiling)
		}
		worth := alternative.weight * math.Pow(rarity, rarityExponent)
		for _, p := range x.postings[alternative.term] {
			best[p.tool] = max(best[p.tool], worth*float64(p.weight)/(float64(p.weight)+saturation))
		}
	}
}

// mentions says how surely the task names each word: at all, and as its object.
func (t task) mentions() (mentioned, asObject map[string]float64) {
	mentioned, asObject = map[string]float64{}, map[string]float64{}
	for _, c := range t.concepts {
		for _, alternative := range c.terms {
			for term := range strings.SplitSeq(alternative.term, " ") {
				mentioned[term] = max(mentioned[term], min(1, alternative.weight*mentionGain))
				weight := alternative.weight
				if c.aside {
					weight *= asideHeadShare
				}
				asObject[term] = max(asObject[term], weight)
			}
		}
	}
	return mentioned, asObject
}

func (p profile) headMatch(asObject map[string]float64) float64 {
	match := 0.0
	for _, term := range p.head {
		match += asObject[term] / float64(len(p.head))
	}
	return max(match, asObject[p.alias])
}

// unexplained grows with each rare word in a tool's name that the task did not
// ask for. It makes the plain tool win over the specialised one.
func (p profile) unexplained(mentioned map[string]float64) float64 {
	sum := 0.0
	for _, s := range p.subject {
		sum += s.weight * (1 - mentioned[s.term])
	}
	return sum
}
