// Package sensitive tells from a field's name whether it holds a credential or
// personal data. It errs towards concealing, since a manifest is easier to
// loosen than a leak is to take back.
package sensitive

import (
	"slices"
	"strings"

	"github.com/lotse-mcp/lotse/internal/spell"
)

// Class is what a field holds.
type Class int

// The classes.
const (
	Harmless Class = iota
	Personal
	Credential
)

// Shape is the kind of value in a field.
type Shape int

// The shapes. A list has the shape of its items, except for a list of objects.
const (
	Text Shape = iota
	Number
	Flag // a boolean or an enum
	Object
	Objects
)

// Field is a field, a column or a parameter.
type Field struct {
	Name string
	// Owner is the name of the model or table, or of the field that holds this one.
	Owner  string
	Format string // such as password or email
	Shape  Shape
}

type set map[string]bool

func setOf(words string) set {
	s := set{}
	for word := range strings.FieldsSeq(words) {
		s[word] = true
	}
	return s
}

func (s set) any(words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return s[word] })
}

// Two words count as one here when they are joined, so apiKey, api_key and apikey read alike.
var (
	secrets = setOf(`password passwords passwd pwd pw pass passphrase passcode secret secrets token jwt bearer credential credentials creds
		authorization cookie cookies otp totp pem salt mnemonic dsn apikey apikeys privatekey privkey secretkey accesskey signingkey
		encryptionkey masterkey sessionkey sessiontoken licensekey licencekey authkey sharedkey hmackey clientkey adminkey streamkey
		webhookkey appkey consumerkey accountkey servicekey recoverykey keymaterial connectionstring connectionuri connectionurl databaseurl
		recoverycode recoverycodes backupcode backupcodes authcode accesscode resetcode verificationcode securitycode
		jitconfig kubeconfig encryptedvalue accesstokens refreshtokens apitokens authtokens cvv cvc`)
	numericSecrets = setOf(`pin cvv cvc otp passcode password`)
	// A name that ends in one of these says something about a secret, and is not one.
	aboutEndings = setOf(`type types kind id ids name names count url uri endpoint at on date time expires expiry expiration expired in ttl
		length len size limit enabled required scope scopes status state policy prefix suffix hint eight four last4 4 format method methods
		algorithm alg version label description location locations path fingerprint mode usage source provider issuer audience reason
		lifetime duration timeout permissions check checks protection scanning result owner by updated created changed`)
	// Tokens of these kinds open nothing.
	plainTokens = setOf(`page next prev previous continuation pagination sync cursor idempotency max min total input output prompt
		completion stop eos bos pad per first public publishable`)
	// In a model that is a secret itself, these fields hold it.
	secretOwners = setOf(`token tokens secret secrets password passwords credential credentials apikey apikeys accesskey`)
	heldValues   = setOf(`value key hash sha1 sha256 digest payload plaintext code raw data`)
	publicOwners = setOf(`public deploy gpg ssh logprob logprobs`)

	personal = setOf(`email emails mail phone phones telephone mobile fax msisdn ssn iban dob birthday birthdate dateofbirth
		passport taxid taxnumber vatnumber nationalid idnumber socialsecurity driverslicense accountnumber routingnumber cardnumber
		creditcard firstname lastname middlename givenname familyname surname maidenname legalname street address addresses
		line1 line2 postalcode postcode zip zipcode ip ipaddress latitude longitude salary`)
	personalEndings = setOf(`number numbers address addresses line1 line2 1 2 kana kanji code`)
	// With one of these, an address is not a person's.
	plainAddresses = setOf(`mac server host listen bind contract wallet web peer base`)
)

// Classify judges a field.
func Classify(f Field) Class {
	words := spell.Words(f.Name)
	switch {
	case len(words) == 0 || f.Shape == Flag:
		return Harmless
	case f.Format == "password" || isCredential(f, words):
		return Credential
	case f.Format == "email" || f.Format == "idn-email" || isPersonal(f, words):
		return Personal
	}
	return Harmless
}

// terms returns the words, and each two neighbours joined.
func terms(words []string) []string {
	all := slices.Clone(words)
	for i := 1; i < len(words); i++ {
		all = append(all, words[i-1]+words[i])
	}
	return append(all, strings.Join(words, ""))
}

// lastTerms returns the last word, and the last two and three joined.
func lastTerms(words []string) []string {
	n := len(words)
	return []string{words[n-1], strings.Join(words[max(n-2, 0):], ""), strings.Join(words[max(n-3, 0):], "")}
}

func isCredential(f Field, words []string) bool {
	last, owner := words[len(words)-1], spell.Words(f.Owner)
	switch {
	case f.Shape == Objects: // each is judged by its own fields
		return false
	case f.Shape == Number:
		return numericSecrets[last]
	case slices.Contains(words, "token") && (plainTokens.any(words) || publicOwners.any(owner) && len(words) == 1):
		return false
	case secrets.any(lastTerms(words)), last == "pin" && f.Shape == Text:
		return true
	case f.Shape == Object || aboutEndings[last] && !strings.HasSuffix(strings.Join(words, ""), "webhookurl"):
		return false
	case secrets.any(terms(words)), strings.HasSuffix(strings.Join(words, ""), "webhookurl"), last == "key" && slices.Contains(words, "hashed"):
		return true
	}
	isSession := len(owner) > 0 && strings.TrimSuffix(owner[len(owner)-1], "s") == "session" && last != "data"
	return len(words) == 1 && heldValues[last] && (isSession || secretOwners.any(terms(owner)) && !publicOwners.any(owner))
}

func isPersonal(f Field, words []string) bool {
	if f.Shape == Objects || plainAddresses.any(words) {
		return false
	}
	if len(words) == 1 && words[0] == "number" {
		return slices.Contains(spell.Words(f.Owner), "card")
	}
	if len(words) > 1 && personalEndings[words[len(words)-1]] && personal.any(lastTerms(words[:len(words)-1])) {
		return true
	}
	return personal.any(lastTerms(words))
}

// NamesASecret reports whether a name, such as the last part of a path, stands
// for one secret as opposed to a collection of records about secrets.
func NamesASecret(name string) bool {
	words := spell.Words(name)
	if len(words) == 0 {
		return false
	}
	last := words[len(words)-1]
	isCollection := strings.HasSuffix(last, "s") && last != "credentials" && last != "codes" && last != "creds"
	return !isCollection && last != "authorization" && last != "pin" && last != "pass" &&
		secrets.any(lastTerms(words)) && !plainTokens.any(words)
}
