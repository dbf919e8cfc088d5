package oauth

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"time"

	"golang.org/x/oauth2/jws" //nolint:staticcheck // frozen, but it is linked already and only joins the parts

	"agentrc/internal/text"
	"agentrc/permissions/trust"
)

const assertionLife = 5 * time.Minute

// assertion is a JWT by which the client proves to an issuer that it holds its key (RFC 7523).
func (s Settings) assertion(issuer string) (string, error) {
	algorithm, sign, err := signerIn(s.PrivateKeyFile)
	if err != nil {
		return "", fmt.Errorf("oauth.privateKeyFile: %w", err)
	}
	claims := &jws.ClaimSet{
		Iss: s.ClientID, Sub: s.ClientID, Aud: issuer, Exp: time.Now().Add(assertionLife).Unix(),
		PrivateClaims: map[string]any{"jti": rand.Text()},
	}
	return jws.EncodeWithSigner(&jws.Header{Algorithm: algorithm, Typ: "JWT", KeyID: s.KeyID}, claims, sign)
}

func signerIn(path string) (algorithm string, _ jws.Signer, _ error) {
	file, err := trust.Read(path)
	if err != nil {
		return "", nil, err
	}
	switch key := privateKey([]byte(text.Decode(file.Content))).(type) {
	case *rsa.PrivateKey:
		return "RS256", func(data []byte) ([]byte, error) {
			sum := sha256.Sum256(data)
			return rsa.SignPKCS1v15(nil, key, crypto.SHA256, sum[:])
		}, nil
	case *ecdsa.PrivateKey:
		if key.Curve == elliptic.P256() {
			return "ES256", func(data []byte) ([]byte, error) { return signES256(key, data) }, nil
		}
	}
	return "", nil, errors.New("it must hold an RSA or P-256 private key, as PEM with no passphrase")
}

// signES256 gives the two numbers side by side, as JWS wants them, and not in ASN.1.
func signES256(key *ecdsa.PrivateKey, data []byte) ([]byte, error) {
	sum := sha256.Sum256(data)
	r, s, err := ecdsa.Sign(rand.Reader, key, sum[:])
	if err != nil {
		return nil, err
	}
	return append(r.FillBytes(make([]byte, 32)), s.FillBytes(make([]byte, 32))...), nil
}

// privateKey passes over other blocks, such as the parameters that openssl writes first. It is nil if there is none.
func privateKey(content []byte) crypto.PrivateKey {
	for block, rest := pem.Decode(content); block != nil; block, rest = pem.Decode(rest) {
		if key, err := x509.ParsePKCS8PrivateKey(block.Bytes); err == nil {
			return key
		}
		if key, err := x509.ParsePKCS1PrivateKey(block.Bytes); err == nil {
			return key
		}
		if key, err := x509.ParseECPrivateKey(block.Bytes); err == nil {
			return key
		}
	}
	return nil
}
