package sensitive

import "github.com/lotse-mcp/lotse/internal/spell"

var (
	personal = spell.Set(`email emails mail phone phones telephone cellphone mobile fax msisdn ssn iban dob birthday birthdate dateofbirth birthplace
		passport taxid taxnumber vatnumber nationalid nationalinsurance idnumber socialsecurity driverslicense
		accountnumber routingnumber cardnumber creditcard holdername cardholdername
		firstname lastname middlename givenname familyname surname maidenname legalname realname
		street address addresses addr addressline emailaddress phonenumber postalcode postcode zipcode ip ipaddress latitude longitude salary`)
	// These are personal only as one value: an object named zip is something else.
	personalValues = spell.Set(`zip lat lng lon`)
	// These leave a name as personal as it was: phone_home, email_to.
	qualifiers = spell.Set(`number numbers no line kana kanji code to from home work primary secondary normalized canonical lower`)
	// With one of these, an address is not a person's.
	plainAddresses = spell.Set(`mac server host listen bind contract wallet web peer base memory floating reserved gateway router subnet allowed`)
	// Nor is the network address of one of these.
	machines     = spell.Set(`server host node network subnet interface loadbalancer floatingip reservedip`)
	networkNames = spell.Set(`ip ipaddress`)
	// In a model that is personal data itself, these fields hold it.
	personalOwners = spell.Set(`email emails phone phones phonenumber taxid taxids`)
	// A repository has a full name too, so only theirs is personal.
	people = spell.Set(`user users person persons people customer customers employee employees contact contacts member members
		patient patients student students account accounts profile profiles author authors owner client clients`)
	fullNames = spell.Set(`fullname`)
)

func isPersonal(name, owner phrase, shape Shape) bool {
	switch {
	case name.holds(plainAddresses), name.endsIn(networkNames) && owner.endsIn(machines):
		return false
	case len(name) == 1 && (name[0] == "value" || name[0] == "number"):
		return owner.endsIn(personalOwners) || name[0] == "number" && owner.has("card")
	case name.endsIn(fullNames):
		return owner.endsIn(people) || name.holds(people)
	case name.endsIn(personal), shape != Object && name.endsIn(personalValues):
		return true
	case name.last() == "to" && name.head().last() == "sent":
		return isPersonal(name.head().head(), nil, shape)
	}
	return len(name) > 1 && qualifiers[name.last()] && isPersonal(name.head(), nil, shape)
}
