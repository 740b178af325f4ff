package country

// byContinent lists every country as "CODE English name", separated by ";".
// A country that spans two continents is where MaxMind's databases put it.
var byContinent = [...]struct{ continent, countries string }{
	{"AF", `AO Angola; BF Burkina Faso; BI Burundi; BJ Benin; BW Botswana;
		CD Democratic Republic of the Congo; CF Central African Republic;
		CG Republic of the Congo; CI Côte d'Ivoire; CM Cameroon; CV Cabo Verde; DJ Djibouti;
		DZ Algeria; EG Egypt; EH Western Sahara; ER Eritrea; ET Ethiopia; GA Gabon; GH Ghana;
		GM Gambia; GN Guinea; GQ Equatorial Guinea; GW Guinea-Bissau; KE Kenya; KM Comoros;
		LR Liberia; LS Lesotho; LY Libya; MA Morocco; MG Madagascar; ML Mali; MR Mauritania;
		MU Mauritius; MW Malawi; MZ Mozambique; NA Namibia; NE Niger; NG Nigeria; RE Réunion;
		RW Rwanda; SC Seychelles; SD Sudan; SH Saint Helena; SL Sierra Leone; SN Senegal;
		SO Somalia; SS South Sudan; ST São Tomé and Príncipe; SZ Eswatini; TD Chad; TG Togo;
		TN Tunisia; TZ Tanzania; UG Uganda; YT Mayotte; ZA South Africa; ZM Zambia; ZW Zimbabwe`},
	{"AN", `AQ Antarctica; BV Bouvet Island; GS South Georgia and the South Sandwich Islands;
		HM Heard Island and McDonald Islands; TF French Southern Territories`},
	{"AS", `AE United Arab Emirates; AF Afghanistan; AM Armenia; AZ Azerbaijan; BD Bangladesh;
		BH Bahrain; BN Brunei; BT Bhutan; CC Cocos (Keeling) Islands; CN China; GE Georgia;
		HK Hong Kong; ID Indonesia; IL Israel; IN India; IO British Indian Ocean Territory;
		IQ Iraq; IR Iran; JO Jordan; JP Japan; KG Kyrgyzstan; KH Cambodia; KP North Korea;
		KR South Korea; KW Kuwait; KZ Kazakhstan; LA Laos; LB Lebanon; LK Sri Lanka; MM Myanmar;
		MN Mongolia; MO Macao; MV Maldives; MY Malaysia; NP Nepal; OM Oman; PH Philippines;
		PK Pakistan; PS Palestine; QA Qatar; SA Saudi Arabia; SG Singapore; SY Syria;
		TH Thailand; TJ Tajikistan; TM Turkmenistan; TR Türkiye; TW Taiwan; UZ Uzbekistan;
		VN Vietnam; YE Yemen`},
	{"EU", `AD Andorra; AL Albania; AT Austria; AX Åland Islands; BA Bosnia and Herzegovina;
		BE Belgium; BG Bulgaria; BY Belarus; CH Switzerland; CY Cyprus; CZ Czechia; DE Germany;
		DK Denmark; EE Estonia; ES Spain; FI Finland; FO Faroe Islands; FR France;
		GB United Kingdom; GG Guernsey; GI Gibraltar; GR Greece; HR Croatia; HU Hungary;
		IE Ireland; IM Isle of Man; IS Iceland; IT Italy; JE Jersey; LI Liechtenstein;
		LT Lithuania; LU Luxembourg; LV Latvia; MC Monaco; MD Moldova; ME Montenegro;
		MK North Macedonia; MT Malta; NL Netherlands; NO Norway; PL Poland; PT Portugal;
		RO Romania; RS Serbia; RU Russia; SE Sweden; SI Slovenia; SJ Svalbard and Jan Mayen;
		SK Slovakia; SM San Marino; UA Ukraine; VA Vatican City; XK Kosovo`},
	{"NA", `AG Antigua and Barbuda; AI Anguilla; AW Aruba; BB Barbados; BL Saint Barthélemy;
		BM Bermuda; BQ Caribbean Netherlands; BS Bahamas; BZ Belize; CA Canada; CR Costa Rica;
		CU Cuba; CW Curaçao; DM Dominica; DO Dominican Republic; GD Grenada; GL Greenland;
		GP Guadeloupe; GT Guatemala; HN Honduras; HT Haiti; JM Jamaica; KN Saint Kitts and Nevis;
		KY Cayman Islands; LC Saint Lucia; MF Saint Martin; MQ Martinique; MS Montserrat;
		MX Mexico; NI Nicaragua; PA Panama; PM Saint Pierre and Miquelon; PR Puerto Rico;
		SV El Salvador; SX Sint Maarten; TC Turks and Caicos Islands; TT Trinidad and Tobago;
		US United States; VC Saint Vincent and the Grenadines; VG British Virgin Islands;
		VI US Virgin Islands`},
	{"OC", `AS American Samoa; AU Australia; CK Cook Islands; CX Christmas Island; FJ Fiji;
		FM Micronesia; GU Guam; KI Kiribati; MH Marshall Islands; MP Northern Mariana Islands;
		NC New Caledonia; NF Norfolk Island; NR Nauru; NU Niue; NZ New Zealand;
		PF French Polynesia; PG Papua New Guinea; PN Pitcairn Islands; PW Palau;
		SB Solomon Islands; TK Tokelau; TL Timor-Leste; TO Tonga; TV Tuvalu;
		UM US Minor Outlying Islands; VU Vanuatu; WF Wallis and Futuna; WS Samoa`},
	{"SA", `AR Argentina; BO Bolivia; BR Brazil; CL Chile; CO Colombia; EC Ecuador;
		FK Falkland Islands; GF French Guiana; GY Guyana; PE Peru; PY Paraguay; SR Suriname;
		UY Uruguay; VE Venezuela`},
}

// otherSpellings are what people write that is neither the name above nor an
// alpha-3 code.
var otherSpellings = map[string]string{
	"uk": "GB", "britain": "GB", "great britain": "GB", "england": "GB", "scotland": "GB",
	"wales": "GB", "northern ireland": "GB", "el": "GR", "america": "US", "u.s.": "US",
	"u.s.a.": "US", "united states of america": "US", "uae": "AE", "ksa": "SA", "korea": "KR",
	"dprk": "KP", "prc": "CN", "ja": "JP", "ger": "DE", "deutschland": "DE", "holland": "NL",
	"the netherlands": "NL", "czech republic": "CZ", "turkey": "TR", "turkiye": "TR",
	"ivory coast": "CI", "cote d'ivoire": "CI", "cape verde": "CV", "swaziland": "SZ",
	"burma": "MM", "macau": "MO", "macedonia": "MK", "east timor": "TL", "viet nam": "VN",
	"russian federation": "RU", "vatican": "VA", "drc": "CD", "curacao": "CW", "reunion": "RE",
}
