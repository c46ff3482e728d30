import { named, paired } from '../builders.ts';

export default [
  paired(
    'alibaba-secret-after-key-id',
    'Alibaba Cloud access key secret beside its id',
    { shape: /LTAI[A-Za-z0-9]{12,21}/, sample: 'LTAI{{alnum:20}}' },
    { shape: /[A-Za-z0-9]{30}/, sample: '{{alnum:30}}' },
  ),
  named(
    'alibaba-access-key-secret',
    'Alibaba Cloud access key secret',
    ['alibaba', 'aliyun', 'alicloud', 'access key secret'],
    /[A-Za-z0-9]{30}/,
    '{{alnum:30}}',
  ),
];
