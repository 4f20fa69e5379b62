package wire

// Piece is part of what one node sends another within a collective.
type Piece struct {
	Context   Context
	Round     uint64 // which of the communicator's collectives
	Signature uint32 // of the call, to tell when nodes are in different ones
	Left      int    // bytes that follow in further pieces
	Confirm   bool   // the sender is far ahead, and waits for a Receipt
	Receipt   bool
}

func (*Piece) kind() kind { return kindPiece }

func (r *Piece) fields(c *codec) {
	number(c, &r.Context)
	number(c, &r.Round)
	number(c, &r.Signature)
	c.size(&r.Left)
	c.flag(&r.Confirm)
	c.flag(&r.Receipt)
}
