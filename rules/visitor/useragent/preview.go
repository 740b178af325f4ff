package useragent

import "strings"

// previewers are in the User-Agents of programs that draw a link's preview. Search
// engines are not among them, since they should index the destination.
var previewers = strings.Fields(`facebookexternalhit facebot twitterbot slackbot slack-imgproxy linkedinbot whatsapp
	telegrambot discordbot skypeuripreview microsoftpreview teamsbot pinterestbot pinterest.com/bot redditbot
	embedly iframely vkshare viber kakaotalk-scrap line-poker snap-url snapchat-url mastodon pleroma akkoma misskey
	summalybot cardyb bluesky synapse mattermost rocket.chat zulip discourse google-pagerenderer googlemessages
	google.com/+/web/snippet tumblr bitlybot zoombot webex unfurl opengraph linkpreview link-preview urlpreview`)

// IsPreview reports whether the client fetches a link to show its preview in a
// chat or a feed.
func IsPreview(userAgent string) bool { return Detect(userAgent, Hints{}).Preview }

func namesPreviewer(userAgent string) bool {
	text := strings.ToLower(userAgent)
	return containsAny(text, previewers...) || containsAny(text, "url preview", "link preview")
}
