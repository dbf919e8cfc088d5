package project

import (
	"context"
	"errors"
	"slices"
	"strings"

	"agentrc/agent/event"
	"agentrc/agent/shellhook"
	"agentrc/permissions/trust"
)

// Request is the part of another agent's file that allows or runs something, and so needs trust.
type Request struct {
	// Files holds that part in words, under the file's path, and then the scripts that its hooks name.
	Files []trust.File
	// Project is the folder that it configures. The user's own is trusted once for all projects.
	Project string
	// Trusted is the answer.
	Trusted bool
}

// NewRequest describes a file by lines, such as its allow rules, and by its hooks, which may be nil.
func (p *Project) NewRequest(path, project string, lines []string, hooks *shellhook.File) (*Request, error) {
	if hooks != nil {
		for _, line := range hooks.Describe() {
			lines = append(lines, "hook "+line)
		}
	}
	summary := trust.File{Path: path, Content: []byte(strings.Join(lines, "\n") + "\n")}
	request := &Request{Files: []trust.File{summary}, Project: project, Trusted: len(lines) == 0}
	if hooks == nil || project == "" {
		return request, nil
	}
	scripts, err := p.scriptsOf(hooks, project)
	request.Files = append(request.Files, scripts...)
	return request, err
}

func (p *Project) ledgerOf(request *Request) trust.Ledger {
	dirs := p.Dirs
	if request.Project == "" {
		dirs.Workspace = dirs.ConfigDir
	}
	return trust.In(dirs)
}

// declined gives the files under the names by which a ledger remembers a no.
func declined(changes []trust.Change) (files []trust.File) {
	for _, change := range changes {
		change.Path += " (declined)"
		files = append(files, change.File)
	}
	return files
}

// pendingRequest is one with files that are not trusted yet.
type pendingRequest struct {
	*Request
	changes []trust.Change
	// refusals are what a no would add to the ledger. With none, the user has said no already.
	refusals []trust.Change
}

// Settle asks once about the requests that are new. A no holds until the file changes, since it is there for
// another program, and cannot simply be deleted.
func (p *Project) Settle(ctx context.Context, requests ...*Request) error {
	var open []pendingRequest
	for _, request := range requests {
		if request.Trusted || p.TrustAll && p.Trial == nil {
			request.Trusted = true
			continue
		}
		ledger := p.ledgerOf(request)
		changes, err := ledger.Untrusted(slices.DeleteFunc(slices.Clone(request.Files), p.isBrieflyTrusted))
		if err != nil {
			return err
		}
		refusals, err := ledger.Untrusted(declined(changes))
		if err != nil {
			return err
		}
		request.Trusted = len(changes) == 0
		if len(refusals) > 0 || p.accepting && !request.Trusted {
			open = append(open, pendingRequest{request, changes, refusals})
		}
	}
	if len(open) == 0 || p.Trial != nil {
		return nil
	}
	yes, err := p.askAbout(ctx, open)
	if errors.Is(err, event.ErrNobody) {
		return nil
	}
	for _, request := range open {
		if err == nil {
			err = p.record(request, yes)
		}
	}
	return err
}

func (p *Project) askAbout(ctx context.Context, open []pendingRequest) (yes bool, err error) {
	if p.accepting {
		return true, nil
	}
	var changes []trust.Change
	for _, request := range open {
		changes = append(changes, request.changes...)
	}
	answer, err := p.User.Ask(ctx, event.Question{
		Title: "Trust what these files allow and run?", Body: p.diffOf(changes), Format: event.Diff,
		Reason: "it is new or has changed, and hooks would run with all your rights",
		Choices: []event.Choice{
			{Key: "y", Label: p.yesLabel()},
			{Key: "n", Label: "No, take only their text and what they forbid"},
		},
	})
	return answer.Key == "y", err
}

func (p *Project) record(request pendingRequest, yes bool) error {
	ledger := p.ledgerOf(request.Request)
	request.Trusted = yes
	switch {
	case p.accepting:
		return p.accept(ledger, request.changes)
	case p.BriefTrust && yes:
		return p.trustBriefly(request.changes)
	case p.BriefTrust:
		return nil
	case yes:
		return ledger.Accept(request.changes)
	default:
		return ledger.Accept(request.refusals)
	}
}
