package mesh

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"math/big"
	"net/netip"

	"wrun/host/internal/job"
)

// identity is a node's own key, which never leaves its process, and every node's public key.
// The keys are all there is to trust: no authority signs them and no clock is consulted.
type identity struct {
	self    job.NodeID
	private ed25519.PrivateKey
	public  []ed25519.PublicKey // by node, from Connect on
}

// Contact is what other nodes need to reach a node and to know it.
type Contact struct {
	Addresses []netip.AddrPort
	Key       ed25519.PublicKey
}

var errStranger = errors.New("the peer is not a node of this job")

// tlsConfig serves both ends of a connection.
func (id *identity) tlsConfig(version string) (*tls.Config, error) {
	template := &x509.Certificate{SerialNumber: big.NewInt(1)}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, id.private.Public(), id.private)
	if err != nil {
		return nil, err
	}
	return &tls.Config{
		Certificates:           []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: id.private}},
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
func (id *identity) nodeOf(state tls.ConnectionState) (job.NodeID, error) {
	if len(state.PeerCertificates) > 0 {
		for node, key := range id.public {
			if key.Equal(state.PeerCertificates[0].PublicKey) {
				return job.NodeID(node), nil
			}
		}
	}
	return 0, errStranger
}
