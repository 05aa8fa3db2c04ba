// bcoin with a supply of signed segwit transactions: every tenth block finds three in the mempool.
'use strict';

const { serve } = require('./bcoin.js');
const Coin = require('bcoin/lib/primitives/coin');
const KeyRing = require('bcoin/lib/primitives/keyring');
const MTX = require('bcoin/lib/primitives/mtx');

const COINS = 30;
const MATURITY = 100;
const FEE = 10000;

serve(async (node) => {
  const ring = KeyRing.generate();
  ring.witness = true;
  const coins = [];
  for (let i = 0; i < COINS + MATURITY; i++) {
    const block = await node.miner.mineBlock(null, ring.getAddress());
    const entry = await node.chain.add(block);
    if (i < COINS) coins.push(Coin.fromTX(block.txs[0], 0, entry.height));
  }

  node.on('connect', async (entry) => {
    if (entry.height % 10 !== 0) return;
    for (const coin of coins.splice(0, 3)) {
      const spend = new MTX();
      spend.addCoin(coin);
      spend.addOutput(ring.getAddress(), coin.value - FEE);
      spend.sign(ring);
      await node.mempool.addTX(spend.toTX());
    }
  });
});
