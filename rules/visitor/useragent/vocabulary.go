package useragent

import "strings"

// trait is a set of things that words say about a client.
type trait uint64

const (
	iPhone trait = 1 << iota
	iPad
	iOSFamily
	appleOther // Apple's systems that are neither iOS nor macOS
	darwin
	mac
	pcProcessor
	androidFamily
	windowsFamily
	chromeOSFamily
	linuxFamily
	otherPhoneSystem
	otherDesktopSystem

	saysMobile
	saysTablet
	television
	gameConsole

	edgeBrowser
	samsungBrowser
	operaBrowser
	chromeBrowser
	firefoxBrowser
	saysSafari
	otherBrowser
	webView
	nativeApp

	robot      // only a program says this
	automation // a program's job, which an app's name may also hold
	monitoring
	saysCompatible
	oldBrowser // one that really does say "compatible"
	topLevelDomain
	contactAddress

	ordinary trait = 0

	botTraits = robot | automation | monitoring | contactAddress
)

// words gives whole words their traits.
var words = map[trait]string{
	// Not searched for parts: the commonest words, and harmless ones that hold a part.
	ordinary: `mozilla applewebkit khtml like gecko version chrome build firefox intel wow clr nettype
		language cubot botech abbott botswana talbot sabotage magenta mrchrome honorlock`,

	iPhone:             "iphone ipod iph",
	iPad:               "ipad ipados ipd",
	iOSFamily:          "ios",
	appleOther:         "tvos watchos visionos appletv",
	darwin | nativeApp: "darwin cfnetwork",
	mac:                "macintosh mac macos osx macbook macbookpro macbookair imac imacpro macmini macpro powermac powerbook",
	pcProcessor:        "x86 i386",
	androidFamily:      "android adr fb4 harmonyos openharmony",
	windowsFamily:      "windows win32 win64 win7 win8 win10 win11 win95 win98 winnt winhttp",
	chromeOSFamily:     "cros chromebook chromeos",
	linuxFamily:        "linux ubuntu debian fedora",
	otherPhoneSystem: `iemobile wpdesktop blackberry bb10 symbian symbianos symbos series40 series60 kaios bada
		meego maemo sailfish palmos palmsource brew`,
	otherDesktopSystem: "freebsd openbsd netbsd dragonfly sunos irix aix openvms haiku beos amigaos morphos syllable",

	androidFamily | nativeApp: "dalvik",
	nativeApp:                 "cronet alamofire",
	saysMobile:                "mobile mobi phone midp cldc wap docomo",
	saysTablet:                "tablet apad kindle playbook pocketbook kobo touchpad",
	television: `tv dtv tvos appletv web0 netcast roku rokubrowser bravia viera vidaa vizio crkey chromecast
		stb inettvbrowser netrangemmh aquosbrowser espial omi kylo tivo`,
	gameConsole: "playstation ps3 ps4 ps5 xbox nintendo wii ouya retroid anbernic dreamcast",

	edgeBrowser:    "edg edga edgios",
	samsungBrowser: "samsungbrowser",
	operaBrowser:   "opera opr opt opios opx",
	chromeBrowser:  "crios",
	firefoxBrowser: "fxios",
	saysSafari:     "safari",
	otherBrowser:   "vivaldi brave duckduckgo ddg silk whale electron puffin ecosia yaapp ucweb seamonkey epiphany",
	webView:        "wv",

	robot: `curl wget libwww python perl php axios undici httpie aiohttp urllib guzzlehttp
		windowspowershell powershell postmanruntime insomnia scrapy nutch heritrix httrack slurp
		phantomjs slimerjs puppeteer playwright selenium prerender jsdom wkhtmltopdf
		wkhtmltoimage lighthouse gtmetrix ptst ptsi dareboost embedly iframely vkshare mediapartners
		googleother googleimageproxy appengine chatgpt nikto nmap sqlmap zgrab nuclei openvas nessus
		acunetix netsparker qualys detectify hardenize silktide siteimprove hotjar datanyze outbrain
		collapsify linktiger marketgoo securityheaders testlocally watchtowr foregenix sindup
		proofpoint mimecast barracuda safelinks
		onetrust cookiepro cookiebot cookieyes cookiehub usercentrics termly iubenda osano trustarc didomi`,
	automation: "cypress splash seo rss test audit research survey render renderer bing cloudflare",
	monitoring: `pingdom statuscake site24 catchpoint thousandeyes newrelicpinger datadog dynatrace ruxitsynthetic
		checkly zabbix nagios icinga prtg gomezagent panopta freshping hetrixtools updown ohdear gatus
		blackbox appinsights alertsite rigor xenu lychee`,
	saysCompatible: "compatible",
	oldBrowser:     "msie konqueror trident icab omniweb netpositive",
	topLevelDomain: "com org net io ai co info",
}

// parts gives traits to any other word that contains one of these.
var parts = map[trait]string{
	robot: "bot crawl spider scrap headless externalhit externalagent httpclient archiver",
	automation: `agent fetch preview scan check valid verif inspect analy index extract pars proxy thumbnail
		screenshot snapshot optimiz finder collector favicon sitemap insights feed sucker sampling unfurl`,
	monitoring:   "monitor uptime synthetic probe pingdom healthcheck linkcheck checklink deadlink brokenlink",
	television:   "hbbtv smarttv googletv androidtv nettv firetv philipstv",
	otherBrowser: "browser",
}

// apps names web views by their words. The first to match wins, as Meta's apps
// carry each other's marks.
var apps = []struct{ name, words string }{
	{"threads", "barcelona"},
	{"instagram", "instagram"},
	{"messenger", "messengerforios messengerliteforios orca"},
	{"facebook", "fban fbav fbios fbiab"},
	{"tiktok", "tiktok musical trill bytedancewebview aweme"},
	{"snapchat", "snapchat"},
	{"twitter", "twitter twitterandroid"},
	{"linkedin", "linkedinapp linkedin"},
	{"pinterest", "pinterest"},
	{"reddit", "reddit"},
	{"wechat", "micromessenger"},
	{"weibo", "weibo"},
	{"line", "line"},
	{"kakaotalk", "kakaotalk"},
	{"naver", "naver"},
	{"telegram", "telegram"},
	{"whatsapp", "whatsapp waios"},
	{"discord", "discord"},
	{"slack", "slack"},
	{"google", "gsa"},
	{other, ""},
}

func appNames() []string {
	names := make([]string, len(apps))
	for i, app := range apps {
		names[i] = app.name
	}
	return names
}

type wordMeaning struct {
	traits trait
	app    int // as in clues
}

var vocabulary = func() map[string]wordMeaning {
	all := map[string]wordMeaning{}
	for traits, list := range words {
		for word := range strings.FieldsSeq(list) {
			all[word] = wordMeaning{traits: all[word].traits | traits}
		}
	}
	for i, app := range apps {
		for word := range strings.FieldsSeq(app.words) {
			all[word] = wordMeaning{all[word].traits, i + 1}
		}
	}
	return all
}()

type wordPart struct {
	text   string
	traits trait
}

var partsByInitial = func() (index ['z' - 'a' + 1][]wordPart) {
	for traits, list := range parts {
		for text := range strings.FieldsSeq(list) {
			index[text[0]-'a'] = append(index[text[0]-'a'], wordPart{text, traits})
		}
	}
	return index
}()
