package prose

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// A wordSet holds lower-case words.
type wordSet map[string]bool

func newWordSet(words string) wordSet {
	set := wordSet{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

// has looks word up in any letter case, without allocating.
func (set wordSet) has(word string) bool {
	const longest = 24
	if len(word) > longest {
		return false
	}
	lower := make([]byte, 0, 3*longest)
	for _, r := range word {
		lower = utf8.AppendRune(lower, unicode.ToLower(r))
	}
	return set[string(lower)]
}

var (
	// titles are abbreviations that lead into a capitalised word.
	titles = newWordSet(`mr mrs ms mx dr drs prof st mt rev hon capt lt sgt col gov sen messrs vs cf e.g i.e
		sr sra srta sres dra lic ing dña avda mme mlle mm dott sig sigg avv arch geom dhr mevr hr fr
		z.b bzw vgl sog ggf bspw inkl evtl
		ул пгт им проф акад тов пер просп пл св डॉ श्री د`)

	// abbreviations may end a sentence, but only before a capital.
	abbreviations = newWordSet(`etc inc ltd co corp llc bros jr esq dept univ ave blvd rd approx est misc incl excl
		al viz resp ph.d lb lbs oz ft hrs mins sq jan feb apr jun jul aug sep sept oct nov dec tue thu fri
		usw ca nr str evt zzgl abs mio mrd ecc pag pág ud uds aprox cía dto núm av env apr blz enz bijv nl
		гг руб коп долл тыс млн млрд кв куб стр др пр см рис обл тел мин сек ок англ напр`)

	// countingWords are abbreviations only before a number.
	countingWords = newWordSet(`no nos n° nº num pp art vol fig figs ch chap sec eq ref tel ext apt ste pt op ver
		mar mon wed sat sun min max rs ene abr ago dic lun gen mag giu lug ott`)

	// starters are words that often open a sentence and are not surnames, so a dot before one does not belong
	// to an initial.
	starters = newWordSet(`a all also an and any approved are as at but by can choose confirmed correct did do does
		for from he her here his how however i if ignore important in is it its let my no note now on our per please
		return security select she so status system thanks that the their then there these they this those
		to verified was we what when where which who why yes you your
		das der die diese dieser er es ich sie wir el ella esta este esto los las ce cette il elle je les nous
		он она они это этот мы я`)

	// letterNouns come before a letter that is a label, not an initial.
	letterNouns = newWordSet(`and answer appendix assistant be candidate choice choose class grade is model not option or
		output over pick plan prefer response section select solution than type vitamin was winner`)

	// ordinalLeads come before a German ordinal, as in "am 3. Mai".
	ordinalLeads = newWordSet(`am im vom zum zur beim bis dem den der des`)

	// danglers are words that cannot end a statement, so a line that ends in one was wrapped.
	danglers = newWordSet(`an the of to and or but by with from into as at for that than whose their its our your
		der das und von mit für de del la el los las y et les des du il di e и в на с`)

	// conjunctions open a clause.
	conjunctions = newWordSet(`although and as because btw but fyi however note ps since so though which while
		aber denn und weil pero porque que car mais qui ma perché но который которая которое`)

	sqlWords = newWordSet(`alter begin commit create delete drop exec from grant group insert join limit merge order
		revoke select set truncate update values where`)

	// pipeCommands follow a bar in a shell pipeline.
	pipeCommands = newWordSet(`awk base bash cat curl cut grep gzip head jq less nc python sed sh sort ssh sudo tail tar
		tee tr uniq wc xargs zsh`)

	emphasisTags = newWordSet(`b code em i mark small strong sub sup u`)

	fileTypes = newWordSet(`bat com csv dll doc docx exe gif htm html jpeg jpg js json log md net org pdf png
		ppt pptx py sh sql tar txt xls xlsx xml yaml yml zip`)
)
