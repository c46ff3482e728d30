import type { Check } from '../rule.ts';
import { isSignedJwt, isSupabaseServiceJwt } from './jwt.ts';
import {
  isAccountHash,
  isAssignedPassword,
  isAssignedSecret,
  isBase64Login,
  isConnectionPassword,
  isDoubtfulUrlPassword,
  isGeneratedSecret,
  isKubernetesSecretValue,
  isNetrcPassword,
  isRealPassword,
  isUrlPassword,
} from './passwords.ts';
import { pemBody } from './private-keys.ts';
import {
  isAwsKeyId,
  isDiscordBotToken,
  isGoogleClientKey,
  isGoogleServerKey,
  isNamedSecret,
  isRandomToken,
} from './tokens.ts';

/** What a pattern cannot say. Rules refer to these by name, so that the pack stays data. */
export const CHECKS: Record<string, Check> = {
  'account-hash': isAccountHash,
  'assigned-password': isAssignedPassword,
  'assigned-secret': isAssignedSecret,
  'aws-key-id': isAwsKeyId,
  'base64-login': isBase64Login,
  'connection-password': isConnectionPassword,
  'discord-bot-token': isDiscordBotToken,
  'doubtful-url-password': isDoubtfulUrlPassword,
  'generated-secret': isGeneratedSecret,
  'google-client-key': isGoogleClientKey,
  'google-server-key': isGoogleServerKey,
  'kubernetes-secret-value': isKubernetesSecretValue,
  'named-secret': isNamedSecret,
  'netrc-password': isNetrcPassword,
  'pem-body': pemBody,
  'random-token': isRandomToken,
  'real-password': isRealPassword,
  'signed-jwt': isSignedJwt,
  'supabase-service-jwt': isSupabaseServiceJwt,
  'url-password': isUrlPassword,
};
