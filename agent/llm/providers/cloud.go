package providers

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"strings"
)

// environment reads variables, without the space around their values.
type environment func(name string) string

// first returns the first of the variables that is set.
func (getenv environment) first(names ...string) (name, value string) {
	for _, name := range names {
		if value := strings.TrimSpace(getenv(name)); value != "" {
			return name, value
		}
	}
	return "", ""
}

// label reads a region or a project. It goes into an address, where another character could lead to another host.
func (getenv environment) label(names ...string) (string, error) {
	name, value := getenv.first(names...)
	if strings.Trim(value, "abcdefghijklmnopqrstuvwxyz0123456789-") != "" {
		return "", fmt.Errorf("%s may have only small letters, digits and hyphens, and is %q", name, value)
	}
	return value, nil
}

// locateAzure adds the path of the v1 API to a resource's endpoint.
func locateAzure(given string, _ environment) (string, error) {
	if given == "" {
		return "", errors.New("the provider azure has no address: set AZURE_OPENAI_ENDPOINT")
	}
	address, err := url.Parse(given)
	if err != nil {
		return "", CheckURL(given)
	}
	if path := strings.Trim(address.Path, "/"); path == "" || path == "openai" {
		address.Path = "/openai/v1"
	}
	return address.String(), nil
}

// locateBedrock gives the endpoint at which Bedrock speaks the Messages API.
func locateBedrock(given string, env environment) (string, error) {
	if given != "" {
		return given, nil
	}
	region, err := env.label("AWS_REGION", "AWS_DEFAULT_REGION")
	return "https://bedrock-mantle." + cmp.Or(region, "us-east-1") + ".api.aws/anthropic", err
}

const (
	vertexProjectVar = "ANTHROPIC_VERTEX_PROJECT_ID"
	vertexPublisher  = "publishers/anthropic"
)

// locateVertex gives the address below which a project has Anthropic's models.
func locateVertex(given string, env environment) (string, error) {
	if strings.Contains(given, vertexPublisher) {
		return given, nil
	}
	region, err := env.label("CLOUD_ML_REGION", "GOOGLE_CLOUD_LOCATION")
	if err != nil {
		return "", err
	}
	_, project := env.first(vertexProjectVar, "GOOGLE_CLOUD_PROJECT")
	if project == "" {
		return "", errors.New("the provider vertex has no project: set " + vertexProjectVar)
	}
	region = cmp.Or(region, "global")
	host := region + "-aiplatform.googleapis.com"
	switch region {
	case "global":
		host = "aiplatform.googleapis.com"
	case "us", "eu":
		host = "aiplatform." + region + ".rep.googleapis.com"
	}
	base := cmp.Or(given, "https://"+host+"/v1")
	address, err := url.JoinPath(base, "projects", url.PathEscape(project), "locations", region, vertexPublisher)
	if err != nil {
		return "", CheckURL(base)
	}
	return address, nil
}
