package auth

import (
	"context"
	"crypto"
	"crypto/rsa"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"net/http"
	"slices"
	"strings"
	"time"
)

const (
	clockLeeway = 60 // seconds
	minKeyBits  = 2048
)

type claims struct {
	Issuer    string   `json:"iss"`
	Subject   string   `json:"sub"`
	Audience  audience `json:"aud"`
	Party     string   `json:"azp"`
	Expiry    float64  `json:"exp"`
	NotBefore float64  `json:"nbf"`
	Nonce     string   `json:"nonce"`
	Email     string   `json:"email"`
}

// An audience is written as one string or as a list.
type audience []string

func (a *audience) UnmarshalJSON(data []byte) error {
	var one string
	if json.Unmarshal(data, &one) == nil {
		*a = audience{one}
		return nil
	}
	return json.Unmarshal(data, (*[]string)(a))
}

// verifyIDToken returns the claims of a token that the client's issuer signed
// for this client and this attempt.
func verifyIDToken(ctx context.Context, token string, client registration, nonce string) (claims, error) {
	var header struct {
		Algorithm string   `json:"alg"`
		KeyID     string   `json:"kid"`
		Critical  []string `json:"crit"`
	}
	var c claims
	parts := strings.Split(token, ".")
	if len(parts) != 3 || json.Unmarshal(decodePart(parts[0]), &header) != nil ||
		json.Unmarshal(decodePart(parts[1]), &c) != nil {
		return claims{}, errors.New("it is missing or malformed")
	}
	if header.Algorithm != "RS256" || len(header.Critical) > 0 {
		return claims{}, errors.New("it is not signed with plain RS256")
	}
	keys, err := signingKeys(ctx, client.Issuer, header.KeyID)
	if err != nil {
		return claims{}, fmt.Errorf("the signing keys cannot be read: %w", err)
	}
	digest := sha256.Sum256([]byte(parts[0] + "." + parts[1]))
	if !slices.ContainsFunc(keys, func(key *rsa.PublicKey) bool {
		return rsa.VerifyPKCS1v15(key, crypto.SHA256, digest[:], decodePart(parts[2])) == nil
	}) {
		return claims{}, errors.New("its signature matches no published key")
	}
	return c, c.check(client, nonce)
}

func (c claims) check(client registration, nonce string) error {
	now := float64(time.Now().Unix())
	switch {
	case c.Issuer != client.Issuer:
		return errors.New("it names another issuer")
	case !slices.Contains(c.Audience, client.ClientID),
		c.Party != client.ClientID && (c.Party != "" || len(c.Audience) > 1):
		return errors.New("it is meant for another app")
	case now > c.Expiry+clockLeeway, now < c.NotBefore-clockLeeway:
		return errors.New("it is not valid at this time; check this machine's clock")
	case c.Nonce != nonce:
		return errors.New("it belongs to another sign-in attempt")
	case c.Subject == "":
		return errors.New("it names no account")
	}
	return nil
}

// signingKeys returns the issuer's RS256 keys that have the id, or all if there is no id.
func signingKeys(ctx context.Context, issuer, id string) ([]*rsa.PublicKey, error) {
	body, err := call(ctx, http.MethodGet, issuer+keysPath, nil)
	if err != nil {
		return nil, err
	}
	var set struct {
		Keys []struct{ Kty, Kid, Use, Alg, N, E string }
	}
	if err := json.Unmarshal(body, &set); err != nil {
		return nil, err
	}
	var keys []*rsa.PublicKey
	for _, k := range set.Keys {
		signs := k.Kty == "RSA" && (k.Use == "" || k.Use == "sig") && (k.Alg == "" || k.Alg == "RS256")
		n, e := new(big.Int).SetBytes(decodePart(k.N)), new(big.Int).SetBytes(decodePart(k.E))
		if signs && (id == "" || k.Kid == id) && n.BitLen() >= minKeyBits && e.BitLen() < 32 {
			keys = append(keys, &rsa.PublicKey{N: n, E: int(e.Int64())})
		}
	}
	return keys, nil
}

// decodePart returns nil for bad base64, which then fails as JSON, key or signature.
func decodePart(part string) []byte {
	data, err := base64.RawURLEncoding.DecodeString(part)
	if err != nil {
		return nil
	}
	return data
}
