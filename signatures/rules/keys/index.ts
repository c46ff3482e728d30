import age from './age.ts';
import der from './der.ts';
import jwk from './jwk.ts';
import jwt from './jwt.ts';
import pem from './pem.ts';
import putty from './putty.ts';
import wireguard from './wireguard.ts';

export default [age, der, jwk, jwt, pem, putty, wireguard].flat();
