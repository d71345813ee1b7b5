package rank

// These were set against testdata/tuning.tsv.

// What a term counts for in each part of a tool.
const (
	inSummary          = 1.2
	inRoute            = 1
	inName             = 0.7
	inModelName        = 0.4
	inDetails          = 0.35
	inToolset          = 0.3
	inParamName        = 0.3
	inEnum             = 0.25
	inParamDescription = 0.12
	inAnswerField      = 0.1
)

// The shape of BM25.
const (
	saturation       = 0.6 // its k1
	raritySmoothing  = 2   // keeps a word of one tool from counting much more than one of three
	rarityExponent   = 0.7 // below 1, since the rarest words of a task are often its data
	usualTitleLength = 6   // in terms
)

// What stands in for a word of the task, against 1 for the word itself.
const (
	asSynonym      = 0.7
	asTypo         = 0.7
	asPartOfPhrase = 0.7
	asPartOfWord   = 0.45
	mostRarityGain = 1.5 // of a stand-in over the word
	mostRarity     = 0.7 // of a stand-in for a word that no tool has
)

// What the parts of a task count for, against 1 for a word.
const (
	phraseWeight    = 1.2
	asideWeight     = 0.8
	hintWeight      = 0.5 // "my", "who" or a proper name
	pairWeight      = 0.25
	plainWordWeight = 0.25
)

// How a tool's profile changes its score.
const (
	headBonus          = 0.5
	asideHeadShare     = 0.5 // of that bonus, if the task names the head only in passing
	unexplainedPenalty = 0.45
	mentionGain        = 1.4 // lets a synonym explain a word almost fully
	nameBesideRoute    = 0.5 // how much a word of the name needs explaining, if there is a route
	centralBonus       = 0.04
	deprecatedStanding = 0.75
	repeatPenalty      = 0.08
)
