package mesh

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"math/big"

	"wrun/host/internal/job"
)

// Identity is what one node knows of its job's credentials: its own key, and every node's public key.
// The keys are all there is to trust: no authority signs them and no clock is consulted.
type Identity struct {
	Self    job.NodeID
	Private ed25519.PrivateKey
	Public  []ed25519.PublicKey // by node
}

var errStranger = errors.New("the peer is not a node of this job")

// NewIdentities makes fresh credentials for the nodes of one job.
func NewIdentities(nodes int) ([]Identity, error) {
	identities := make([]Identity, nodes)
	public := make([]ed25519.PublicKey, nodes)
	for i := range identities {
		var err error
		identities[i] = Identity{Self: job.NodeID(i), Public: public}
		if public[i], identities[i].Private, err = ed25519.GenerateKey(nil); err != nil {
			return nil, err
		}
	}
	return identities, nil
}

// tlsConfig serves both ends of a connection.
func (id Identity) tlsConfig(version string) (*tls.Config, error) {
	template := &x509.Certificate{SerialNumber: big.NewInt(1)}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, id.Private.Public(), id.Private)
	if err != nil {
		return nil, err
	}
	return &tls.Config{
		Certificates:           []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: id.Private}},
		NextProtos:             []string{"wrun " + version},
		MinVersion:             tls.VersionTLS13,
		SessionTicketsDisabled: true,
		ClientAuth:             tls.RequireAnyClientCert,
		InsecureSkipVerify:     true, // VerifyConnection takes the place of a chain of authorities
		VerifyConnection: func(state tls.ConnectionState) error {
			_, err := id.nodeOf(state)
			return err
		},
	}, nil
}

// nodeOf returns the node whose key the other end of a connection holds.
func (id Identity) nodeOf(state tls.ConnectionState) (job.NodeID, error) {
	if len(state.PeerCertificates) > 0 {
		for node, key := range id.Public {
			if key.Equal(state.PeerCertificates[0].PublicKey) {
				return job.NodeID(node), nil
			}
		}
	}
	return 0, errStranger
}
